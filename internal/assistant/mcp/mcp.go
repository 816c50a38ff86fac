// Package mcp serves a team's tools to other assistants, over the Model Context Protocol.
package mcp

import (
	"context"
	"encoding/json"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"refplat.org/bootstrap/internal/assistant/tools"
	"refplat.org/bootstrap/internal/support/version"
)

// handOver ends the description of draft, and is not among the instructions, because Backstage's chat drops those.
const handOver = ` You can't make the change. Show the developer the draft, and each step's command and link in full: they run the commands in the config's folder, or open each link and submit its form.` +
	` Each link opens its own pull request, which must be merged before the next link is used.`

// mostMessage is the size of the largest message from a client, in bytes.
const mostMessage = 1 << 20

// Serve answers one client on the process's standard input and output, until the input or the context ends.
// teamInNames is for a client that finds a tool by its name alone, and so would send every team's calls to its first server.
func Serve(ctx context.Context, set *tools.Set, teamInNames bool) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "bootstrap", Version: version.Tool}, &sdk.ServerOptions{Instructions: tools.Instructions})
	readOnly := &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	for _, tool := range tools.Definitions() {
		name := tool.Name
		if teamInNames {
			name = set.Team() + "_" + name
		}
		description := "For the team " + set.Team() + ". " + tool.Description
		if tool.Name == tools.DraftTool {
			description += handOver
		}
		server.AddTool(&sdk.Tool{Name: name, Description: description, InputSchema: tool.Input, Annotations: readOnly}, handle(set, tool.Name))
	}
	err := server.Run(ctx, &sdk.StdioTransport{MaxLineLength: mostMessage})
	if err == nil || ctx.Err() != nil {
		return nil // A signal is one of the ways in which a client stops its server.
	}
	return fmt.Errorf("the MCP connection ended; it takes JSON-RPC messages of at most %d MiB, one on each line: %w", mostMessage>>20, err)
}

func handle(set *tools.Set, tool string) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		reply := &sdk.CallToolResult{}
		result, err := set.Call(ctx, tool, request.Params.Arguments)
		if err != nil {
			reply.SetError(err) // The model sees this and can correct itself, unlike with an error of the protocol.
			return reply, nil
		}
		reply.Content = []sdk.Content{&sdk.TextContent{Text: result.JSON}}
		reply.StructuredContent = json.RawMessage(result.JSON)
		return reply, nil
	}
}
