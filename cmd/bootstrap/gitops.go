package main

import "github.com/spf13/cobra"

func (a *app) gitOpsCommands() []*cobra.Command { return nil }
