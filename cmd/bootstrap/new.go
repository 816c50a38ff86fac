package main

import "github.com/spf13/cobra"

func (a *app) newCommands() []*cobra.Command { return nil }
