package main

type webhookCommands struct{}
