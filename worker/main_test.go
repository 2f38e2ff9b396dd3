package worker_test

import (
	"os"
	"testing"

	"github.com/payonce/payonce/internal/testdb"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }
