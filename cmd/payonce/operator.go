package main

type operatorCommands struct{}
