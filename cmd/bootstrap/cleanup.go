package main

import "github.com/spf13/cobra"

func (a *app) cleanupCommands() []*cobra.Command { return nil }
