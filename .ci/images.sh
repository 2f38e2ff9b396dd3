# shellcheck shell=bash
# Supplies the images that the Docker steps need: the published ones where they
# can be had, else stand-ins made from this Debian machine's own Postgres and Go.
# A script that sources this calls remove_stand_ins when it exits.

stand_ins=()

obtainable() {
	docker image inspect "$1" &>/dev/null || timeout 300 docker pull --quiet "$1" &>/dev/null
}

# provide_postgres_image exports PAYONCE_POSTGRES_IMAGE.
provide_postgres_image() {
	export PAYONCE_POSTGRES_IMAGE=${PAYONCE_POSTGRES_IMAGE:-postgres:17-alpine}
	obtainable "$PAYONCE_POSTGRES_IMAGE" && return
	echo "Cannot pull $PAYONCE_POSTGRES_IMAGE; building a stand-in."
	PAYONCE_POSTGRES_IMAGE=payonce-stand-in-postgres:$$
	stand_ins+=("$PAYONCE_POSTGRES_IMAGE")
	import_postgres "$PAYONCE_POSTGRES_IMAGE"
	# Without a registry there is no reaper image either.
	export TESTCONTAINERS_RYUK_DISABLED=true
}

# provide_go_image exports PAYONCE_GO_IMAGE.
provide_go_image() {
	export PAYONCE_GO_IMAGE=${PAYONCE_GO_IMAGE:-golang:1.26-alpine}
	obtainable "$PAYONCE_GO_IMAGE" && return
	echo "Cannot pull $PAYONCE_GO_IMAGE; building a stand-in."
	PAYONCE_GO_IMAGE=payonce-stand-in-go:$$
	stand_ins+=("$PAYONCE_GO_IMAGE")
	import_go "$PAYONCE_GO_IMAGE"
}

# remove_stand_ins also removes the containers and build stages made from them.
remove_stand_ins() {
	local image
	for image in "${stand_ins[@]}"; do
		docker ps --all --quiet --filter "ancestor=$image" | xargs -r docker rm --force --volumes
		docker image prune --force --filter "label=payonce.stand-in=$image"
		docker image rm "$image"
	done >/dev/null
}

import_postgres() (
	root=$(mktemp -d)
	trap 'rm -rf "$root"' EXIT
	version=$(find /usr/lib/postgresql/*/bin/postgres | cut -d/ -f5 | sort -n | tail -1)
	home=/usr/lib/postgresql/$version

	add_shell "$root"
	add_programs "$root" "$home"/bin/{postgres,initdb,pg_ctl,pg_isready,createdb,psql} "$home"/lib/{plpgsql,dict_snowball}.so
	cp -RL --parents "/usr/share/postgresql/$version" "$root"
	cp -R --parents /usr/share/zoneinfo "$root"
	install -m 755 .ci/postgres-entrypoint "$root/bin/entrypoint"
	printf 'root:x:0:0::/:/bin/sh\npostgres:x:70:70::/var/lib/postgresql:/bin/sh\n' >"$root/etc/passwd"
	mkdir -p "$root"/var/{lib/postgresql/data,run/postgresql}

	import "$root" "$1" 70 \
		--change "ENV PATH=$home/bin:/bin PGDATA=/var/lib/postgresql/data" \
		--change 'USER 70:70' --change 'VOLUME /var/lib/postgresql/data' --change 'EXPOSE 5432' \
		--change 'ENTRYPOINT ["/bin/entrypoint"]' --change 'CMD ["postgres"]'
)

import_go() (
	root=$(mktemp -d)
	trap 'rm -rf "$root"' EXIT

	add_shell "$root"
	mkdir -p "$root/usr/local"
	cp -RL "$(go env GOROOT)" "$root/usr/local/go"
	cp -L --parents /etc/ssl/certs/ca-certificates.crt "$root"

	# The build may have no network, so the image serves our modules to itself.
	go mod download
	cache=$(go env GOMODCACHE)
	GOMODCACHE=$root/cache GOPROXY=file://$cache/cache/download go mod download -modcacherw
	mv "$root/cache/cache/download" "$root/modules"
	rm -rf "$root/cache"

	import "$root" "$1" 0 --change 'ENV PATH=/usr/local/go/bin:/bin HOME=/root GOPROXY=file:///modules'
)

# add_shell ROOT
add_shell() {
	mkdir -p "$1"/{bin,etc,tmp}
	chmod 1777 "$1/tmp"
	local busybox applet
	busybox=$(command -v busybox)
	add_programs "$1" "$busybox"
	for applet in $(busybox --list); do
		[[ -e $1/bin/$applet ]] || ln -s "$busybox" "$1/bin/$applet"
	done
}

# add_programs ROOT FILE... copies files with the shared libraries that they load.
add_programs() {
	local root=$1
	shift
	{
		printf '%s\n' "$@"
		ldd "$@" 2>/dev/null | grep -o '/[^ :]*' || true # a static program has none
	} | sort -u | xargs cp -L --parents --target-directory "$root"
}

# import ROOT IMAGE OWNER [OPTION...]
import() {
	chmod -R a+rX "$1"
	tar -c -C "$1" --owner="$3" --group="$3" --numeric-owner . |
		docker import --change "LABEL payonce.stand-in=$2" "${@:4}" - "$2" >/dev/null
}
