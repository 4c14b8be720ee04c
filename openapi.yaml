openapi: 3.1.0
info:
  title: fillplan
  version: 0.1.0
  summary: Fill plans and requests for a model from JSON Schemas, and validated JSON from a model's text.
  description: |
    A body is JSON whatever its Content-Type says, plain or with `Content-Encoding: gzip`.
    The same request always gets the same bytes back.
    Later releases may add members, codes and kinds of repair; they remove or rename none.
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
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/CompileRequest"
                - $ref: "#/components/schemas/BareSchema"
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
      content: &refusal
        application/json:
          schema: { $ref: "#/components/schemas/Refusal" }
    Timeout:
      description: "`request_timeout`: the body did not arrive in time."
      content: *refusal
    TooLarge:
      description: "`payload_too_large`: the body is over 8 MiB."
      content: *refusal
    Refused:
      description: The schema or the model's output is refused. `error.type` says which, and why.
      content: *refusal
    Internal:
      description: "`internal_error`: a bug, which affects this request alone."
      content: *refusal
    Overloaded:
      description: "`overloaded`: try again, or try another instance."
      headers:
        Retry-After:
          description: Seconds to wait.
          schema: { type: integer }
      content: *refusal
  schemas:
    Schema:
      description: |
        A JSON Schema of draft 4, 6, 7, 2019-09 or 2020-12, bare or in a provider's envelope: a response format,
        a tool, a list of tools or a whole request. It has no type here, so that an SDK's own types fit.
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
    BareSchema:
      description: A body with no `schema`, and with one of these members, is itself the schema. The profile is `strict`.
      anyOf:
        - { type: object, required: [type], properties: { type: {} }, additionalProperties: true }
        - { type: object, required: [properties], properties: { properties: {} }, additionalProperties: true }
        - { type: object, required: [$schema], properties: { $schema: {} }, additionalProperties: true }
        - { type: object, required: [$ref], properties: { $ref: { type: string } }, additionalProperties: true }
    Target:
      type: string
      enum: [openai, openai-responses, anthropic, bedrock, gemini, ollama, llama.cpp, vllm, sglang]
    PrepareRequest:
      type: object
      required: [schema, target]
      additionalProperties: false
      properties:
        schema: { $ref: "#/components/schemas/Schema" }
        target: { $ref: "#/components/schemas/Target" }
        context:
          description: The source text to extract from.
          type: [string, "null"]
        instructions:
          description: Your own words for the model, added to the system prompt.
          type: [string, "null"]
        examples:
          description: Each becomes a user's turn and an assistant's. If absent, self-hosted targets get two that are made up; `[]` gives none.
          type: [array, "null"]
          items:
            type: object
            required: [context, value]
            additionalProperties: false
            properties:
              context: { type: string }
              value: {}
        messages:
          description: Your own turns in the target's format, images and files too. They follow the examples, untouched.
          type: [array, "null"]
          items: { type: object, additionalProperties: true }
        use:
          description: "`format`, the default, asks for an answer in text. `tools` declares the tools of `schema` as the provider's own."
          type: [string, "null"]
          enum: [format, tools, null]
        grounding:
          description: With `require`, the default, a grammar has only what the source holds. With `report` it keeps only the shape.
          type: [string, "null"]
          enum: [require, report, null]
        split:
          description: The most characters of `context` in one request. The reply then has `pieces` in place of `request`.
          type: [integer, "null"]
          minimum: 1
        logprobs:
          description: True by default, but for `gemini` and `openai-responses`. Send false for a model that refuses to give log-probabilities.
          type: [boolean, "null"]
    Prepared:
      type: object
      required: [warnings]
      properties:
        pieces:
          description: With `split`, in place of `request`. Offsets count Unicode code points in `context`.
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
      description: Send exactly one of `output`, `response` and `pieces`. Null counts as absent, except for `schema`.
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
        pieces:
          description: The answers to the pieces of a long source, each with `output` or `response`. Needs the whole `context`.
          type: [array, "null"]
          items:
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
        finish_reason:
          description: The provider's word for why the model stopped, such as `stop`, `length` or `tool_calls`.
          type: [string, "null"]
        repair:
          description: True by default. If false, the whole text must be one JSON value.
          type: [boolean, "null"]
        coerce:
          description: How far a value's form may be changed to fit the schema. The default is `default`.
          type: [string, "null"]
          enum: [none, default, lenient, null]
        salvage:
          description: Top-level string properties worth having even when cut off. The default is `["code"]`.
          type: [array, "null"]
          items: { type: string }
        pick:
          description: Which of several different valid answers. The default is `first`; `only` refuses them; `all` gives every tool call.
          type: [string, "null"]
          enum: [first, last, only, all, null]
        warnings:
          description: "`report`, the default, lists warnings. With `refuse`, an answer that has one is `ambiguous_output`."
          type: [string, "null"]
          enum: [report, refuse, null]
        formats:
          description: Whether `format` is asserted. True by default.
          type: [boolean, "null"]
        context:
          description: The source text, in which to find the extracted values. Needs a schema.
          type: [string, "null"]
        grounding:
          description: "`report`, the default, lists missing values. `require` refuses them, and needs `context`."
          type: [string, "null"]
          enum: [report, require, null]
        target:
          description: The text answers a request from /prepare for this target. The caller's shape is restored.
          oneOf:
            - $ref: "#/components/schemas/Target"
            - type: "null"
    Answer:
      description: 'With `"pick": "all"` it has `calls` in place of `value`, and each call has its own repairs.'
      type: object
      required: [valid, truncated, repairs, warnings]
      properties:
        valid:
          description: False only if one of `calls` has an error.
          type: boolean
        value: &value
          description: The answer, with its key order and digits as written.
        call:
          description: The tool call whose arguments `value` is.
          type: object
          required: [name]
          properties:
            id: { type: string }
            name: { type: string }
        calls:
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
          items:
            type: object
            required: [pointer, probability]
            properties:
              pointer: { type: string }
              probability: { type: number, minimum: 0, maximum: 1 }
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
        error: { $ref: "#/components/schemas/Error" }
    Repair:
      description: A change to the text has the `line` and `column` of its first occurrence. A coercion has a `pointer`.
      type: object
      required: [kind]
      properties:
        kind:
          type: string
          enum:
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
      description: Offsets count Unicode code points in `context`, and are absent when the value is missing.
      type: object
      required: [pointer, status]
      properties:
        pointer: { type: string }
        status: { type: string, enum: [exact, normalized, missing] }
        start: { type: integer, minimum: 0 }
        end: { type: integer, minimum: 0 }
        near:
          description: For a missing string, the passage that it almost is.
          type: object
          required: [start, end]
          properties:
            start: { type: integer, minimum: 0 }
            end: { type: integer, minimum: 0 }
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
          enum:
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
        partial:
          description: The complete top-level members of an answer that was cut off.
          oneOf:
            - { type: object, additionalProperties: true }
            - { type: array, items: {} }
        so_far:
          description: As `partial`, with the complete rows of the array that the text ends in.
          oneOf:
            - { type: object, additionalProperties: true }
            - { type: array, items: {} }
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
          items: { type: [string, integer] }
        code:
          description: Stable. The manual's page on errors lists them all.
          type: string
        msg: { type: string, minLength: 1, maxLength: 299 }
        line: { type: integer, minimum: 1 }
        column: { type: integer, minimum: 1 }
    Plan:
      type: object
      required: [fields, arrays, fingerprint, tree, phases, schema_fingerprint, warnings]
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
        warnings: { $ref: "#/components/schemas/Problems" }
    Fingerprint:
      description: SHA-256, in hex.
      type: string
      pattern: "^[0-9a-f]{64}$"
    Path:
      description: The steps of a pointer. A name, null for each item, a tuple's index, or a step into a union or a map.
      type: array
      items:
        oneOf:
          - { type: [string, integer, "null"] }
          - type: object
            properties:
              which: { type: boolean }
              as: { type: string }
              key: { type: [string, "null"] }
              value: { type: [string, "null"] }
    Field:
      type: object
      required: [pointer, path, mode, type, required, nullable, on_null]
      additionalProperties: false
      properties:
        pointer: { type: string }
        path: { $ref: "#/components/schemas/Path" }
        mode:
          type: string
          enum: [decide.choice, decide.score, decide.noul, extract.span, extract.number, extract.date, generate]
        type:
          description: "`enum` is a list of values of mixed types."
          type: string
          enum: [string, integer, number, boolean, enum, object, array, any]
        required: { type: boolean }
        nullable: { type: boolean }
        on_null:
          description: What to do when there is no value. Write null, leave the member out, or find one all the same.
          type: string
          enum: ["null", omit, forbid]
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
          additionalProperties: false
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
      additionalProperties: false
      properties:
        pointer: { type: string }
        path: { $ref: "#/components/schemas/Path" }
        min_items: { type: integer }
        max_items: { type: [integer, "null"] }
        unique_items: { type: boolean }
        required: { type: boolean }
    Node:
      oneOf:
        - $ref: "#/components/schemas/FieldNode"
        - $ref: "#/components/schemas/ObjectNode"
        - $ref: "#/components/schemas/ArrayNode"
        - $ref: "#/components/schemas/ConstNode"
        - $ref: "#/components/schemas/UnionNode"
        - $ref: "#/components/schemas/RefNode"
    AnyNode:
      type: object
      required: [pointer, required, nullable]
      properties:
        pointer: { type: string }
        required: { type: boolean }
        nullable: { type: boolean }
        title: { type: string }
        description: { type: string }
        default: {}
    FieldNode:
      allOf:
        - $ref: "#/components/schemas/AnyNode"
        - type: object
          required: [kind, field, fingerprint]
          properties:
            kind: { type: string, const: field }
            field: { type: integer, description: An index into the plan's `fields`. }
            fingerprint: { $ref: "#/components/schemas/Fingerprint" }
    ObjectNode:
      allOf:
        - $ref: "#/components/schemas/AnyNode"
        - type: object
          required: [kind, properties]
          properties:
            kind: { type: string, const: object }
            properties:
              type: array
              items:
                type: object
                required: [name, node]
                properties:
                  name: { type: string }
                  node: { $ref: "#/components/schemas/Node" }
            entries:
              description: Members whose names the model supplies. Absent when there are none.
              type: array
              items:
                type: object
                required: [key, value]
                properties:
                  key: { $ref: "#/components/schemas/FieldNode" }
                  value: { $ref: "#/components/schemas/Node" }
    ArrayNode:
      allOf:
        - $ref: "#/components/schemas/AnyNode"
        - type: object
          required: [kind, item, min_items, max_items, unique_items]
          properties:
            kind: { type: string, const: array }
            prefix:
              description: A tuple's slots. Absent when there are none.
              type: array
              items: { $ref: "#/components/schemas/Node" }
            item:
              description: Null when nothing may follow `prefix`.
              oneOf:
                - $ref: "#/components/schemas/Node"
                - type: "null"
            min_items: { type: integer }
            max_items: { type: [integer, "null"] }
            unique_items: { type: boolean }
    ConstNode:
      allOf:
        - $ref: "#/components/schemas/AnyNode"
        - type: object
          required: [kind, value]
          properties:
            kind: { type: string, const: const }
            value: {}
    UnionNode:
      allOf:
        - $ref: "#/components/schemas/AnyNode"
        - type: object
          required: [kind, selector, variants]
          properties:
            kind: { type: string, const: union }
            selector: { $ref: "#/components/schemas/FieldNode" }
            variants:
              description: One for each option of the selector, in the same order.
              type: array
              items: { $ref: "#/components/schemas/Node" }
    RefNode:
      allOf:
        - $ref: "#/components/schemas/AnyNode"
        - type: object
          required: [kind, target]
          properties:
            kind: { type: string, const: ref }
            target: { type: string, description: The pointer of the enclosing node that recurs here. }
