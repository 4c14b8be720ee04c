# The parser of the OpenAPI Generator takes at most 50 aliases.
openapi: 3.1.0
info:
  title: fillplan
  version: 0.1.0
  summary: Fill plans and requests for a model from JSON Schemas, and validated JSON from a model's text.
  description: |
    A body is JSON whatever its Content-Type says, plain or with `Content-Encoding: gzip`.
    The same request always gets the same bytes back.
    Later releases may add members, codes and kinds of repair; they remove or rename none.
    With `Accept: text/html`, and no other type, /validate and /fill give the page for a reviewer, and /score and /learn a report.
    An unknown query parameter is refused.
    A member without a type is any JSON. In Go, keep it as `json.RawMessage`: a map would reorder it, and round its numbers.
    Every reply has an `x-request-id` header: the request's own, or a new one.
  license:
    name: MIT OR Apache-2.0
    identifier: MIT OR Apache-2.0
servers:
  - url: http://127.0.0.1:7411
security: []
paths:
  /compile:
    post:
      operationId: compile
      summary: Turn a JSON Schema into a fill plan
      description: A body with no `schema`, but with `type`, `properties`, `$ref` or `$schema`, is itself the schema.
      parameters:
        - name: profile
          in: query
          description: For a body that is itself the schema. The member counts over it.
          schema: { type: string, enum: [strict, extended] }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/CompileRequest" }
            example:
              schema: { type: object, properties: { paid: { type: boolean } } }
      responses:
        "200":
          description: The plan.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Plan" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "408": { $ref: "#/components/responses/Timeout" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Refused" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Overloaded" }
  /prepare:
    post:
      operationId: prepare
      summary: Turn a JSON Schema and a source into the request for a model
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/PrepareRequest" }
            example:
              schema: { type: object, properties: { paid: { type: boolean } } }
              target: openai
              context: Paid on Monday.
      responses:
        "200":
          description: The request. Add `model`, and send it.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Prepared" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "408": { $ref: "#/components/responses/Timeout" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Refused" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Overloaded" }
  /validate:
    post:
      operationId: validate
      summary: Find, repair and check the JSON in a model's text
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ValidateRequest" }
            example:
              output: "Sure: {'paid': True}"
              schema: { type: object, properties: { paid: { type: boolean } } }
      responses:
        "200":
          description: The model's answer, which satisfies the schema.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Answer" }
            text/html: { schema: { type: string } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "408": { $ref: "#/components/responses/Timeout" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Refused" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Overloaded" }
  /fill:
    post:
      operationId: fill
      summary: Hold the whole conversation with a model
      description: Send the job and all replies so far. Send each of `requests` to the model, and repeat until there are none.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/FillRequest" }
            example:
              schema: { type: object, properties: { paid: { type: boolean } } }
              target: openai
              context: Paid on Monday.
              replies: []
      responses:
        "200":
          description: The requests that can be sent now, or else the answer.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/FillReply" }
            text/html: { schema: { type: string } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "408": { $ref: "#/components/responses/Timeout" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Refused" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Overloaded" }
  /score:
    post:
      operationId: score
      summary: Measure a run against labels
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ScoreRequest" }
            example:
              documents: [{ id: 1, label: { total: 12 }, value: { total: 21 } }]
      responses:
        "200":
          description: The score.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Score" }
            text/html: { schema: { type: string } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "408": { $ref: "#/components/responses/Timeout" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Refused" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Overloaded" }
  /learn:
    post:
      operationId: learn
      summary: Learn from a run and its labels
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/LearnRequest" }
            example:
              schema: { type: object, properties: { total: { type: number } } }
              documents: [{ id: 1, label: { total: 12 }, value: { total: 21 } }]
      responses:
        "200":
          description: The lessons, and how they would do on new documents.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Learned" }
            text/html: { schema: { type: string } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "408": { $ref: "#/components/responses/Timeout" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Refused" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Overloaded" }
  /healthz:
    get:
      operationId: live
      summary: Whether the process is live
      responses:
        "200": { $ref: "#/components/responses/Healthy" }
        4XX: { $ref: "#/components/responses/BadRequest" }
  /readyz:
    get:
      operationId: ready
      summary: Whether the process takes new work
      responses:
        "200": { $ref: "#/components/responses/Healthy" }
        4XX: { $ref: "#/components/responses/BadRequest" }
        "503": { $ref: "#/components/responses/Overloaded" }
  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus
      responses:
        "200":
          description: The metrics.
          content:
            text/plain:
              schema: { type: string }
        4XX: { $ref: "#/components/responses/BadRequest" }
  /openapi.yaml:
    get:
      operationId: description
      summary: This description
      responses:
        "200":
          description: This description.
          content:
            application/yaml: {}
        4XX: { $ref: "#/components/responses/BadRequest" }
components:
  responses:
    Healthy:
      description: It is.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: { type: string }
    BadRequest:
      description: "`invalid_request`; or `not_found` and `method_not_allowed`, which have the same body."
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    Timeout:
      description: "`request_timeout`: the body did not arrive in time."
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    TooLarge:
      description: "`payload_too_large`: the body is over 8 MiB, or for /fill and /learn over 32 MiB."
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    Refused:
      description: The schema or the model's output is refused. `error.type` says which, and why.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Refusal" }
        text/html: { schema: { type: string } }
    Internal:
      description: "`internal_error`: a bug, which affects this request alone."
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    Overloaded:
      description: "`overloaded`: try again, or try another instance."
      headers:
        Retry-After:
          description: Seconds to wait.
          schema: { type: integer }
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
  schemas:
    Schema:
      description: |
        A JSON Schema of draft 4, 6, 7, 2019-09 or 2020-12, bare or in a provider's envelope: a response format,
        a tool, a list of tools or a whole request. It has no type here, so that an SDK's own types fit.
        The order of its properties is that of the prompt and the answer.
    CompileRequest:
      type: object
      required: [schema]
      additionalProperties: false
      properties:
        schema: { $ref: "#/components/schemas/Schema" }
        profile:
          description: "`strict`, the default, takes plain objects, arrays and scalars. `extended` takes any satisfiable schema."
          type: [string, "null"]
          enum: [strict, extended, null]
    Target:
      type: string
      enum: [openai, openai-responses, anthropic, bedrock, gemini, ollama, llama.cpp, vllm, sglang, deepseek, systemone]
    Source:
      description: The text to extract from, or a `Document`. It has no type here, so that either fits.
      if: { type: object }
      then: { $ref: "#/components/schemas/Document" }
    Document:
      description: A source that came from paper, as `fillplan read` makes it.
      type: object
      required: [text, pages]
      properties:
        text: { type: string, description: "It keeps the rows and columns of each page, and a form feed ends a page." }
        pages:
          type: array
          items:
            type: object
            required: [words]
            properties:
              image: { type: string, description: "A `data:image/…` URL. None is ever fetched." }
              scanned: { type: boolean, description: "Its words are only a stamp on a scan, so its image is shown by default." }
              words:
                type: array
                items:
                  type: object
                  required: [start, end, box]
                  properties:
                    start: { type: integer, minimum: 0, description: In code points. }
                    end: { type: integer, minimum: 0 }
                    box: { $ref: "#/components/schemas/Box" }
    Box:
      description: Left, top, right and bottom, in fractions of the page as it is displayed.
      type: array
      items: { type: number, format: double }
    Lessons:
      description: What /learn gave. Store it as it is. It has no type here, since Java's client would send an empty map for none.
    PrepareRequest:
      type: object
      required: [schema, target]
      additionalProperties: false
      properties:
        schema: { $ref: "#/components/schemas/Schema" }
        target: { $ref: "#/components/schemas/Target" }
        context: { $ref: "#/components/schemas/Source" }
        show: &show
          description: What the model sees of a document. By default that is its text, and the image of each page that has no words.
          type: [string, "null"]
          enum: [text, images, both, null]
        instructions: &instructions
          description: Your own words for the model, added to the system prompt.
          type: [string, "null"]
        examples: &examples
          description: Each becomes a user's turn and an assistant's. If absent, self-hosted targets get two that are made up; `[]` gives none.
          type: [array, "null"]
          items:
            type: object
            required: [context, value]
            additionalProperties: false
            properties:
              id: {}
              context: { type: string }
              value: {}
              checked: { type: array, items: { type: string } }
        messages: &messages
          description: Your own turns in the target's format, images and files too. They follow the examples, untouched.
          type: [array, "null"]
          items: { type: object, additionalProperties: true }
        use: &use
          description: "`format`, the default, asks for an answer in text. `tools` declares the tools of `schema` as the provider's own."
          type: [string, "null"]
          enum: [format, tools, null]
        offsets: &offsets
          description: The unit of each `start` and `end`. The default is `code_points`; Go counts `bytes`, and Java `utf16`.
          type: [string, "null"]
          enum: [code_points, bytes, utf16, null]
        grounding:
          description: With `report`, the default, a grammar keeps only the shape. With `require` it has only what the source holds.
          type: [string, "null"]
          enum: [require, report, null]
        split: &split
          description: The most characters of `context` in one request. The reply then has `pieces` in place of `request`.
          type: [integer, "null"]
          minimum: 1
        logprobs: &logprobs
          description: Whether to ask for log-probabilities. By default only the self-hosted targets are asked.
          type: [boolean, "null"]
    Prepared:
      type: object
      required: [warnings]
      properties:
        pieces:
          description: With `split`, in place of `request`.
          type: array
          items:
            type: object
            required: [start, end, request]
            properties:
              start: { type: integer, minimum: 0 }
              end: { type: integer, minimum: 0 }
              request: { type: object, additionalProperties: true }
        request:
          description: The members of the target's request body, but for `model`.
          type: object
          additionalProperties: true
        warnings: { $ref: "#/components/schemas/Problems" }
    ValidateRequest:
      description: Send exactly one of `output`, `response`, `pieces` and `answers`. Null counts as absent, except for `schema`.
      type: object
      additionalProperties: false
      properties:
        output:
          description: The model's text.
          type: [string, "null"]
        response:
          description: |
            A whole reply of OpenAI, Anthropic, Gemini, Bedrock, Cohere, Ollama, llama.cpp, TGI, SGLang or LangChain,
            or a line of batch results, or the list of a stream's chunks.
            It has no type here, so that an SDK's own types fit.
        schema: { $ref: "#/components/schemas/Schema" }
        pieces: &pieces
          description: The answers to the pieces of a long source. Needs the whole `context`.
          type: [array, "null"]
          items: { $ref: "#/components/schemas/PieceAnswer" }
        answers:
          description: Up to 16 answers to the same question, which vote field by field.
          type: [array, "null"]
          items: { $ref: "#/components/schemas/GivenAnswer" }
        offsets: *offsets
        finish_reason: &finish_reason
          description: The provider's word for why the model stopped, such as `stop`, `length` or `tool_calls`.
          type: [string, "null"]
        repair: &repair
          description: True by default. If false, the whole text must be one JSON value.
          type: [boolean, "null"]
        coerce: &coerce
          description: How far a value's form may be changed to fit the schema. The default is `default`.
          type: [string, "null"]
          enum: [none, default, lenient, null]
        salvage: &salvage
          description: Top-level string properties worth having even when cut off. By default there are none, or `code` with `report`.
          type: [array, "null"]
          items: { type: string }
        pick: &pick
          description: Which of several different valid answers. The default is `first`; `only` refuses them; `all` gives every tool call.
          type: [string, "null"]
          enum: [first, last, only, all, null]
        warnings: &warnings
          description: "`safe`, the default, refuses a guess as `ambiguous_output`. `report` returns it. `refuse` refuses a value that is out of place too."
          type: [string, "null"]
          enum: [safe, report, refuse, null]
        formats: &formats
          description: Whether `format` is asserted. True by default.
          type: [boolean, "null"]
        context: { $ref: "#/components/schemas/Source" }
        lessons: { $ref: "#/components/schemas/Lessons" }
        threshold: &threshold
          description: The doubt from which a field is listed in `to_check`. The default is that of `lessons`.
          type: [number, "null"]
          format: double
          minimum: 0
          maximum: 1
        grounding:
          description: "`report`, the default, lists missing values. `require` refuses them, and needs `context`."
          type: [string, "null"]
          enum: [report, require, null]
        target:
          description: The text answers a request from /prepare for this target. The caller's shape is restored.
          type: [string, "null"]
    PieceAnswer:
      description: It has `output` or `response`.
      type: object
      required: [start, end]
      additionalProperties: false
      properties:
        start: { type: integer, minimum: 0 }
        end: { type: integer, minimum: 0 }
        output: { type: [string, "null"] }
        response: {}
        finish_reason: { type: [string, "null"] }
        request: { description: What /prepare gave. It is ignored. }
    GivenAnswer:
      description: It has `output`, `response` or `pieces`.
      type: object
      additionalProperties: false
      properties:
        output: { type: [string, "null"] }
        response: {}
        pieces: *pieces
        finish_reason: { type: [string, "null"] }
        target: { type: [string, "null"] }
    FillRequest:
      type: object
      required: [schema, target]
      additionalProperties: false
      properties:
        schema: { $ref: "#/components/schemas/Schema" }
        target: { $ref: "#/components/schemas/Target" }
        replies:
          description: All so far, in any order. One that answers no request is ignored.
          type: [array, "null"]
          items: { $ref: "#/components/schemas/GivenReply" }
        retries:
          description: How often a refused answer is asked for again. The default is 2.
          type: [integer, "null"]
          minimum: 0
          maximum: 100
        opinions:
          description: 'How many independent answers to get, by default 1. Or a list of the further ones: `[{"target": …}]`.'
        grounding:
          description: With `require`, a grammar has only what the source holds, and a missing value is asked for again.
          type: [string, "null"]
          enum: [report, require, null]
        context: { $ref: "#/components/schemas/Source" }
        instructions: *instructions
        examples: *examples
        messages: *messages
        use: *use
        split: *split
        show: *show
        lessons: { $ref: "#/components/schemas/Lessons" }
        threshold: *threshold
        logprobs: *logprobs
        offsets: *offsets
        finish_reason: *finish_reason
        repair: *repair
        coerce: *coerce
        salvage: *salvage
        pick: *pick
        warnings: *warnings
        formats: *formats
    GivenReply:
      description: It has `response` or `output`.
      type: object
      required: [id]
      properties:
        id: { type: string, description: That of its request. }
        response: {}
        output: { type: [string, "null"] }
        finish_reason: { type: [string, "null"] }
    Answer:
      description: 'With `"pick": "all"` it has `calls` in place of `value`, and each call has its own repairs.'
      type: object
      required: [valid, truncated, repairs, warnings]
      properties:
        valid: &valid
          description: False only if one of `calls` has an error.
          type: boolean
        value: &value
          description: The answer, with its key order and digits as written.
        call: &call
          description: The tool call whose arguments `value` is.
          type: object
          required: [name]
          properties:
            id: { type: string }
            name: { type: string }
        calls: &calls
          type: array
          items: { $ref: "#/components/schemas/Call" }
        truncated: &truncated
          description: True if the output was cut off and this is what was salvaged.
          type: boolean
        repairs: &repairs
          description: Empty exactly when the text, white space aside, was the value.
          type: array
          items: { $ref: "#/components/schemas/Repair" }
        warnings: { $ref: "#/components/schemas/Problems" }
        grounding: &grounding
          description: Present when the request has `context`.
          type: array
          items: { $ref: "#/components/schemas/Grounded" }
        confidence: &confidence
          description: Present when `response` has the log-probabilities of the answer's tokens. It ranks values, and is not calibrated.
          type: array
          items: { $ref: "#/components/schemas/Confidence" }
        doubts: &doubts
          description: The fields that a person should check, the most doubtful first. Present with `context`, `answers`, log-probabilities, rules or `lessons`.
          type: array
          items: { $ref: "#/components/schemas/Doubt" }
        to_check: &to_check
          description: With `lessons` or `threshold`, the pointers of the doubts at or above the threshold. If it is empty, nobody need open the document.
          type: array
          items: { type: string }
        voters: &voters
          description: The answers or opinions that took part in a vote.
          type: array
          items: { type: integer }
    Confidence:
      type: object
      required: [pointer, probability]
      properties:
        pointer: { type: string }
        probability: { type: number, format: double, minimum: 0, maximum: 1 }
    FillReply:
      description: It has `requests` while the model has more to answer. Then it is an `Answer` with `usage`.
      type: object
      required: [warnings]
      properties:
        requests:
          type: array
          items: { $ref: "#/components/schemas/ModelRequest" }
        usage: { $ref: "#/components/schemas/Usage" }
        warnings: { $ref: "#/components/schemas/Problems" }
        valid: *valid
        value: *value
        call: *call
        calls: *calls
        truncated: *truncated
        repairs: *repairs
        grounding: *grounding
        confidence: *confidence
        doubts: *doubts
        to_check: *to_check
        voters: *voters
    ModelRequest:
      type: object
      required: [id, opinion, request]
      properties:
        id: { type: string, description: "A digest of the request and its opinion, fit for a batch's `custom_id`." }
        opinion: { type: integer, description: "Which opinion it is for, from 0." }
        request: { description: "The body to send, but for `model`.", type: object, additionalProperties: true }
    Usage:
      description: The tokens of all replies.
      type: object
      required: [input, output]
      properties:
        input: { type: integer, format: int64 }
        output: { type: integer, format: int64 }
    Doubt:
      type: object
      required: [pointer, doubt, reasons]
      properties:
        pointer: { type: string }
        doubt: { type: number, format: double, description: "Above 0 and at most 1. It ranks fields. With `lessons` it is the probability of a mistake." }
        reasons: &reasons
          type: array
          items: { type: string, x-extensible-enum: [disputed, missing, out_of_place, repeated, omitted, broken_rule, unlikely, unusual] }
        rivals:
          type: array
          items: { $ref: "#/components/schemas/Rival" }
        absent: { type: boolean, description: "The value lacks something here: a field or a row that was voted out, or rows of this list." }
        passages:
          description: Where the omitted rows stand.
          type: array
          items: { $ref: "#/components/schemas/Place" }
        rules: { type: array, items: { type: string }, description: The messages of the rules that do not hold. }
        why: { type: array, items: { type: string }, description: "What the labels have against it, in sentences." }
    Place:
      description: A stretch of the source.
      type: object
      required: [start, end]
      properties:
        start: { type: integer, minimum: 0 }
        end: { type: integer, minimum: 0 }
        boxes: &boxes
          description: In a document, one for each line that it covers.
          type: array
          items: { $ref: "#/components/schemas/PageBox" }
    PageBox:
      type: object
      required: [page, box]
      properties:
        page: { type: integer, description: From 1. }
        box: { $ref: "#/components/schemas/Box" }
    Rival:
      type: object
      required: [answers]
      properties:
        value: { description: "Null if these answers gave none." }
        answers: { type: array, items: { type: integer } }
        piece: { type: integer, description: The piece of a long source that gave it. }
        attempt: { type: integer, description: "The earlier attempt that gave it, from 0." }
        closing: { type: boolean, description: The closing question on a long source gave it. }
        start: { type: integer, minimum: 0 }
        end: { type: integer, minimum: 0 }
        boxes: *boxes
        reasons: *reasons
        probability: { type: number, format: double }
        refused: { type: boolean, description: "The schema refused it, so it cannot be taken." }
    ScoreRequest:
      type: object
      required: [documents]
      additionalProperties: false
      properties:
        schema: { $ref: "#/components/schemas/Schema" }
        documents:
          type: array
          items: { $ref: "#/components/schemas/ScoredDocument" }
    ScoredDocument:
      description: Other members are ignored, so a reply of /validate with a `label` is one.
      type: object
      required: [label]
      properties:
        id: {}
        label: { description: "The right value." }
        value: { description: "The run's value. A refused document has none." }
        baseline: { description: "Another run's value." }
        doubts: *doubts
        voters: *voters
        checked: { type: [array, "null"], items: { type: string }, description: "The pointers that a person settled, unless they vouched for the whole label." }
        context: { $ref: "#/components/schemas/Source" }
        grounding: *grounding
        confidence: *confidence
    LearnRequest:
      type: object
      required: [schema, documents]
      additionalProperties: false
      properties:
        schema: { $ref: "#/components/schemas/Schema" }
        documents:
          type: array
          items: { $ref: "#/components/schemas/ScoredDocument" }
        accuracy: { type: [number, "null"], format: double, description: "How right the unchecked fields should be, by default 0.99." }
        offsets: *offsets
    Score:
      type: object
      required: [documents, totals, fields, mistakes, warnings]
      properties:
        documents: { type: integer }
        totals: { $ref: "#/components/schemas/Accuracy" }
        fields: &fields
          description: The worst first.
          type: array
          items: { $ref: "#/components/schemas/Accuracy" }
        mistakes:
          type: array
          items: { $ref: "#/components/schemas/Mistake" }
        review: &review
          description: Present if documents have `doubts`.
          type: array
          items: { $ref: "#/components/schemas/ReviewStep" }
        change: { $ref: "#/components/schemas/Change" }
        warnings: { $ref: "#/components/schemas/Problems" }
    Learned:
      description: The figures are for documents that the lessons had not seen.
      type: object
      required: [lessons, threshold, documents, totals, fields, warnings]
      properties:
        lessons: { $ref: "#/components/schemas/Lessons" }
        threshold: { type: number, format: double, description: "It is 0 if none reached `accuracy`." }
        documents: { type: integer }
        totals: { $ref: "#/components/schemas/Accuracy" }
        fields: *fields
        review: *review
        warnings: { $ref: "#/components/schemas/Problems" }
    Accuracy:
      type: object
      required: [right, wrong, missed, invented, accuracy, interval]
      properties:
        field: { type: string, description: "In `fields`: a pointer with `*` for items." }
        right: { type: integer }
        wrong: { type: integer }
        missed: { type: integer }
        invented: { type: integer }
        accuracy: { type: [number, "null"], format: double }
        interval: &interval
          description: The ends of a 95 % interval, by resampling documents.
          type: array
          items: { type: number, format: double }
    Mistake:
      type: object
      required: [document, verdict, pointer]
      properties:
        document: { type: integer }
        id: {}
        verdict: { type: string, x-extensible-enum: [wrong, missed, invented] }
        pointer: { type: string }
        value: {}
        label: {}
        doubt: { type: number, format: double }
        unanimous: { type: boolean, description: "Several answers all agree on it, so the label may be at fault." }
    ReviewStep:
      description: What it gains to check each field with at least this `doubt`. `accuracy` is that of the rest.
      type: object
      required: [doubt, reviewed, documents, caught, accuracy, interval]
      properties:
        doubt: { type: number, format: double }
        reviewed: { type: number, format: double }
        documents: { type: number, format: double, description: The share of the documents that have such a field. }
        caught: { type: number, format: double }
        accuracy: { type: [number, "null"], format: double }
        interval: *interval
    Change:
      description: Against `baseline`. `accuracy` is the gain.
      type: object
      required: [accuracy, interval, fixed, broken]
      properties:
        accuracy: { type: [number, "null"], format: double }
        interval: *interval
        fixed: { type: integer }
        broken: { type: integer }
    Call:
      description: One tool call, with `value` or with `error`.
      type: object
      required: [name]
      properties:
        id: { type: string }
        name:
          description: Empty if the call broke off before its name.
          type: string
        value: *value
        truncated: *truncated
        repairs: *repairs
        warnings: { $ref: "#/components/schemas/Problems" }
        grounding: *grounding
        confidence: *confidence
        doubts: *doubts
        to_check: *to_check
        error: { $ref: "#/components/schemas/Error" }
    Repair:
      description: A change to the text has the `line` and `column` of its first occurrence. A coercion has a `pointer`.
      type: object
      required: [kind]
      properties:
        kind:
          type: string
          x-extensible-enum:
            - byte_order_mark
            - surrounding_text
            - fence
            - tag
            - reasoning
            - section_mark
            - tool_call
            - control_character
            - invalid_escape
            - missing_comma
            - extra_comma
            - quote_style
            - inner_quote
            - full_width_punctuation
            - python_literal
            - comment
            - bare_key
            - number_form
            - doubled_braces
            - double_encoded
            - surplus_bracket
            - missing_bracket
            - surplus_quote
            - missing_quote
            - surplus_colon
            - missing_colon
            - mistyped_mark
            - swapped_marks
            - tuple
            - markdown_escape
            - salvaged
            - restored
            - container_to_string
            - scalar_to_string
            - string_to_scalar
            - string_to_container
            - enum_spelling
            - property_spelling
            - wrapped_in_array
            - unwrapped
            - null_dropped
            - property_dropped
        line: { type: integer, minimum: 1 }
        column: { type: integer, minimum: 1 }
        answer:
          description: With `answers`, the index of the one that was changed.
          type: integer
        piece:
          description: With `pieces`, the index of the answer that was changed.
          type: integer
        count:
          description: How often the text needed this change, if more than once.
          type: integer
        pointer:
          description: An RFC 6901 pointer into the value.
          type: string
    Grounded:
      description: "`start` and `end` are places in `context`, and absent when the value is missing."
      type: object
      required: [pointer, status]
      properties:
        pointer: { type: string }
        status: { type: string, x-extensible-enum: [exact, normalized, missing] }
        start: { type: integer, minimum: 0 }
        end: { type: integer, minimum: 0 }
        page: { type: integer, description: "From 1, where the source has form feeds." }
        others: { type: integer, description: The other places that fit as well. }
        boxes: *boxes
        near: { $ref: "#/components/schemas/Place", description: "For a missing string, the passage that it almost is." }
    Refusal:
      type: object
      required: [error]
      properties:
        error: { $ref: "#/components/schemas/Error" }
    Error:
      type: object
      required: [type, status, detail]
      properties:
        type:
          type: string
          x-extensible-enum:
            - invalid_request
            - not_found
            - method_not_allowed
            - request_timeout
            - payload_too_large
            - invalid_schema
            - limit_exceeded
            - no_json
            - malformed_json
            - truncated_output
            - schema_violation
            - ambiguous_output
            - refused
            - ungrounded_output
            - internal_error
            - overloaded
        status: { type: integer }
        detail: { $ref: "#/components/schemas/Problems" }
        raw_text:
          description: The model's text as received, when the fault is the model's.
          type: string
        retry_prompt:
          description: A few lines to send back to the model, when asking again can help.
          type: string
        guess:
          description: The value that was refused because it is a guess.
        usage: { $ref: "#/components/schemas/Usage" }
        partial:
          description: The complete top-level members of an answer that was cut off.
        so_far:
          description: As `partial`, with the complete rows of the array that the text ends in.
    Problems:
      type: array
      maxItems: 1000
      items: { $ref: "#/components/schemas/Problem" }
    Problem:
      type: object
      required: [loc, code, msg]
      properties:
        loc:
          description: A path into the request. In a schema it runs on through a `$ref`.
          type: array
          items: { description: A name or an index. }
        code:
          description: Stable. The manual's page on errors lists them all.
          type: string
        msg: { type: string, minLength: 1, maxLength: 299 }
        line: { type: integer, minimum: 1 }
        column: { type: integer, minimum: 1 }
    Plan:
      type: object
      required: [fields, arrays, fingerprint, tree, phases, schema_fingerprint, questions, computed, warnings]
      properties:
        fields:
          type: array
          items: { $ref: "#/components/schemas/Field" }
        arrays:
          type: array
          items: { $ref: "#/components/schemas/ArrayPlan" }
        fingerprint: { $ref: "#/components/schemas/Fingerprint" }
        tree: { $ref: "#/components/schemas/Node" }
        phases:
          description: The pointers of the fields, in the order of `fields`.
          type: object
          required: [parallel, generate]
          properties:
            parallel: { type: array, items: { type: string } }
            generate: { type: array, items: { type: string } }
        schema_fingerprint: { $ref: "#/components/schemas/Fingerprint" }
        questions:
          description: For each field's pointer, a hash of all that a model is told about it.
          type: object
          additionalProperties: { type: string }
        computed:
          description: The pointers of the fields at or under `x-ground` false.
          type: array
          items: { type: string }
        warnings: { $ref: "#/components/schemas/Problems" }
    Fingerprint:
      description: SHA-256, in hex.
      type: string
      pattern: "^[0-9a-f]{64}$"
    Path:
      description: The steps of a pointer. A name, null for each item, a tuple's index, or a step into a union or a map.
      type: array
      items: {}
    Field:
      type: object
      required: [pointer, path, mode, type, required, nullable, on_null]
      properties:
        pointer: { type: string }
        path: { $ref: "#/components/schemas/Path" }
        mode:
          type: string
          x-extensible-enum: [decide.choice, decide.score, decide.noul, extract.span, extract.number, extract.date, generate]
        type:
          description: "`enum` is a list of values of mixed types."
          type: string
          x-extensible-enum: [string, integer, number, boolean, enum, object, array, any]
        required: { type: boolean }
        nullable: { type: boolean }
        on_null:
          description: What to do when there is no value. Write null, leave the member out, or find one all the same.
          type: string
          x-extensible-enum: ["null", omit, forbid]
        title: { type: string }
        description: { type: string }
        format: { type: string }
        options: { type: array, items: {} }
        option_descriptions: { type: array, items: { type: [string, "null"] } }
        levels: { type: array, items: { type: integer } }
        level_labels: { type: array, items: { type: [string, "null"] } }
        null_outcome: { type: boolean }
        max_new_tokens: { type: integer }
        constraints:
          type: object
          properties:
            minLength: { type: integer }
            maxLength: { type: integer }
            pattern: { type: string }
            minimum: { type: number }
            maximum: { type: number }
            exclusiveMinimum: { type: number }
            exclusiveMaximum: { type: number }
            multipleOf: { type: number }
            enum: { type: array, items: {} }
    ArrayPlan:
      type: object
      required: [pointer, path, min_items, max_items, unique_items, required]
      properties:
        pointer: { type: string }
        path: { $ref: "#/components/schemas/Path" }
        min_items: { type: integer }
        max_items: { type: [integer, "null"] }
        unique_items: { type: boolean }
        required: { type: boolean }
    Node:
      description: Which of the other members it has depends on `kind`.
      type: object
      required: [kind, pointer, required, nullable]
      properties:
        kind: { type: string, x-extensible-enum: [field, object, array, const, union, ref] }
        pointer: { type: string }
        required: { type: boolean }
        nullable: { type: boolean }
        title: { type: string }
        description: { type: string }
        default: {}
        field: { type: integer, description: "Of a `field`: an index into the plan's `fields`." }
        fingerprint: { $ref: "#/components/schemas/Fingerprint" }
        properties:
          description: Of an `object`.
          type: array
          items: { $ref: "#/components/schemas/Property" }
        entries:
          description: "Of an `object`: members whose names the model supplies."
          type: array
          items: { $ref: "#/components/schemas/Entry" }
        prefix:
          description: "Of an `array`: a tuple's slots."
          type: array
          items: { $ref: "#/components/schemas/Node" }
        item:
          description: Of an `array`. Null when nothing may follow `prefix`.
          anyOf:
            - $ref: "#/components/schemas/Node"
            - type: "null"
        min_items: { type: integer }
        max_items: { type: [integer, "null"] }
        unique_items: { type: boolean }
        value: { description: Of a `const`. }
        selector: { $ref: "#/components/schemas/Node" }
        variants:
          description: "Of a `union`: one for each option of `selector`, in the same order."
          type: array
          items: { $ref: "#/components/schemas/Node" }
        target: { type: string, description: "Of a `ref`: the pointer of the enclosing node that recurs here." }
    Property:
      type: object
      required: [name, node]
      properties:
        name: { type: string }
        node: { $ref: "#/components/schemas/Node" }
    Entry:
      type: object
      required: [key, value]
      properties:
        key: { $ref: "#/components/schemas/Node" }
        value: { $ref: "#/components/schemas/Node" }
