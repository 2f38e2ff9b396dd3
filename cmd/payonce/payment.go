package main

type paymentCommands struct{}
