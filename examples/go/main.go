// The whole conversation from Go: POST /fill, and any server that follows OpenAI's chat completions.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"
)

const source = "Invoice from Harlow Paper, issued 5 March 2031. Total due: EUR 1,284.50."

// Raw, because a map would sort the properties, and the model answers in their order.
var schema = json.RawMessage(`{"type": "object", "required": ["supplier", "total"],
	"properties": {"supplier": {"type": "string"}, "total": {"type": "number"}}}`)

type fillReply struct {
	Requests []struct {
		ID      string
		Request map[string]json.RawMessage
	}
	Value     json.RawMessage
	Grounding []struct {
		Pointer    string
		Start, End int
	}
	Error json.RawMessage
}

func main() {
	service, model := setting("FILLPLAN_URL", "http://127.0.0.1:7411"), setting("MODEL_URL", "http://127.0.0.1:8000/v1")
	name, _ := json.Marshal(setting("MODEL", "default"))
	job := map[string]any{"schema": schema, "context": source, "target": "openai", "grounding": "require", "offsets": "bytes"}

	var replies []any
	for {
		var reply fillReply
		job["replies"] = replies
		post(service+"/fill", "", job, &reply)
		if reply.Error != nil {
			log.Fatalf("refused: %s", reply.Error)
		}
		if reply.Requests == nil {
			fmt.Println(string(reply.Value))
			for _, place := range reply.Grounding {
				fmt.Println(place.Pointer, source[place.Start:place.End])
			}
			return
		}
		for _, wanted := range reply.Requests {
			var response json.RawMessage
			wanted.Request["model"] = name
			post(model+"/chat/completions", os.Getenv("MODEL_API_KEY"), wanted.Request, &response)
			replies = append(replies, map[string]any{"id": wanted.ID, "response": response})
		}
	}
}

// post waits and asks again while a server says that it is busy.
func post(url, key string, body, reply any) {
	text, err := json.Marshal(body)
	check(err)
	for attempt := 0; ; attempt++ {
		request, err := http.NewRequest("POST", url, bytes.NewReader(text))
		check(err)
		request.Header.Set("Content-Type", "application/json")
		if key != "" {
			request.Header.Set("Authorization", "Bearer "+key)
		}
		response, err := http.DefaultClient.Do(request)
		check(err)
		isBusy := response.StatusCode == 503 || response.StatusCode == 429
		if !isBusy || attempt == 5 {
			defer response.Body.Close()
			check(json.NewDecoder(response.Body).Decode(reply))
			return
		}
		response.Body.Close()
		time.Sleep(time.Second << attempt)
	}
}

func setting(name, usual string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return usual
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
