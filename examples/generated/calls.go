// Calls every route through the generated client.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/example/client"
)

type raw = json.RawMessage

func main() {
	settings := client.NewConfiguration()
	settings.Servers[0].URL = os.Args[1]
	api, ctx := client.NewAPIClient(settings).DefaultAPI, context.Background()
	schema := raw(`{"type": "array", "items": {"type": ["integer", "string"]}}`)

	compiling := client.NewCompileRequest(schema)
	compiling.SetProfile("extended")
	plan, _, err := api.Compile(ctx).CompileRequest(*compiling).Execute()
	expect("/compile", err, err == nil && plan.Arrays[0].Pointer == "" && len(plan.Fields[0].Path) == 2)

	ordered := raw(`{"type": "object", "properties": {"zulu": {"type": "string"}, "alpha": {"type": "string"}}}`)
	prepared, _, err := api.Prepare(ctx).PrepareRequest(*client.NewPrepareRequest(ordered, client.OPENAI)).Execute()
	expect("/prepare", err, err == nil)
	sent, err := json.Marshal(prepared.Request["response_format"])
	expect("the order of members", err, strings.Contains(string(sent), `"properties":{"zulu"`))

	validating := client.NewValidateRequest()
	validating.SetOutput("[9007199254740993, 2,]")
	answer, _, err := api.Validate(ctx).ValidateRequest(*validating).Execute()
	expect("/validate", err, err == nil && answer.Repairs[0].Kind == "extra_comma")
	expect("a long number", nil, string(answer.Value) == "[9007199254740993,2]")
	validating.SetOutput("[1, 2, 3")
	_, _, err = api.Validate(ctx).ValidateRequest(*validating).Execute()
	expect("a refusal", nil, string(err.(*client.GenericOpenAPIError).Model().(client.Refusal).Error.SoFar) == "[1,2]")

	job := client.NewFillRequest(schema, client.OPENAI)
	job.SetContext(raw(`"1 and 2"`))
	asked, _, err := api.Fill(ctx).FillRequest(*job).Execute()
	expect("/fill", err, err == nil && len(asked.Requests) == 1)
	reply := client.NewGivenReply(asked.Requests[0].Id)
	reply.SetOutput(`{"value": [1, 7]}`)
	job.Replies = []client.GivenReply{*reply}
	filled, _, err := api.Fill(ctx).FillRequest(*job).Execute()
	expect("/fill, answered", err, err == nil && filled.Doubts[0].Pointer == "/1")

	document := client.ScoredDocument{Label: raw("[1, 2]"), Value: filled.Value, Doubts: filled.Doubts}
	score, _, err := api.Score(ctx).ScoreRequest(*client.NewScoreRequest([]client.ScoredDocument{document})).Execute()
	expect("/score", err, err == nil && score.Totals.Right == 1)
	learned, _, err := api.Learn(ctx).LearnRequest(*client.NewLearnRequest(schema, []client.ScoredDocument{document})).Execute()
	expect("/learn", err, err == nil)
	job.Lessons = learned.Lessons
	filled, _, err = api.Fill(ctx).FillRequest(*job).Execute()
	expect("/fill, with lessons", err, err == nil && len(filled.ToCheck) > 0)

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
