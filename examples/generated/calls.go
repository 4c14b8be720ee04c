// Calls every route through the generated client.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/example/client"
)

type object = map[string]any

func main() {
	settings := client.NewConfiguration()
	settings.Servers[0].URL = os.Args[1]
	api, ctx := client.NewAPIClient(settings).DefaultAPI, context.Background()
	schema := object{"type": "array", "items": object{"type": []string{"integer", "string"}}}

	compiling := client.NewCompileRequest(schema)
	compiling.SetProfile("extended")
	plan, _, err := api.Compile(ctx).CompileRequest(*compiling).Execute()
	expect("/compile", err, err == nil && plan.Arrays[0].Pointer == "" && len(plan.Fields[0].Path) == 2)

	prepared, _, err := api.Prepare(ctx).PrepareRequest(*client.NewPrepareRequest(schema, client.OPENAI)).Execute()
	expect("/prepare", err, err == nil && prepared.Request["messages"] != nil)

	validating := client.NewValidateRequest()
	validating.SetOutput("[1, 2,]")
	answer, _, err := api.Validate(ctx).ValidateRequest(*validating).Execute()
	expect("/validate", err, err == nil && answer.Repairs[0].Kind == "extra_comma")
	validating.SetOutput("[1, 2, 3")
	_, _, err = api.Validate(ctx).ValidateRequest(*validating).Execute()
	expect("a refusal", nil, fmt.Sprint(err.(*client.GenericOpenAPIError).Model().(client.Refusal).Error.SoFar) == "[1 2]")

	job := client.NewFillRequest(schema, client.OPENAI)
	job.SetContext("1 and 2")
	asked, _, err := api.Fill(ctx).FillRequest(*job).Execute()
	expect("/fill", err, err == nil && len(asked.Requests) == 1)
	reply := client.NewGivenReply(asked.Requests[0].Id)
	reply.SetOutput(`{"value": [1, 7]}`)
	job.Replies = []client.GivenReply{*reply}
	filled, _, err := api.Fill(ctx).FillRequest(*job).Execute()
	expect("/fill, answered", err, err == nil && filled.Doubts[0].Pointer == "/1")

	document := client.ScoredDocument{Label: []int{1, 2}, Value: filled.Value, Doubts: filled.Doubts}
	score, _, err := api.Score(ctx).ScoreRequest(*client.NewScoreRequest([]client.ScoredDocument{document})).Execute()
	expect("/score", err, err == nil && score.Totals.Right == 1)

	live, _, err := api.Live(ctx).Execute()
	expect("/healthz", err, err == nil && live.Status == "ok")
	ready, _, err := api.Ready(ctx).Execute()
	expect("/readyz", err, err == nil && ready.Status == "ready")
	metrics, _, err := api.Metrics(ctx).Execute()
	expect("/metrics", err, metrics != "")
	_, err = api.Description(ctx).Execute()
	expect("/openapi.yaml", err, err == nil)
}

func expect(what string, err error, holds bool) {
	if !holds {
		log.Fatalln(what, "failed:", err)
	}
	fmt.Println("Go ok:", what)
}
