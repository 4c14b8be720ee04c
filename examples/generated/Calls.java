// Calls every route through the generated client.

import java.util.List;
import java.util.Map;
import org.openapitools.client.ApiClient;
import org.openapitools.client.ApiException;
import org.openapitools.client.api.DefaultApi;
import org.openapitools.client.model.*;

public class Calls {
    public static void main(String[] arguments) throws Exception {
        var client = new ApiClient();
        client.updateBaseUri(arguments[0]);
        var api = new DefaultApi(client);
        var schema = Map.of("type", "array", "items", Map.of("type", List.of("integer", "string")));

        var plan = api.compile(new CompileRequest().schema(schema).profile(CompileRequest.ProfileEnum.EXTENDED), null);
        expect("/compile", plan.getFields().get(0).getPath().size() == 2);
        var prepared = api.prepare(new PrepareRequest().schema(schema).target(Target.OPENAI));
        expect("/prepare", prepared.getRequest().containsKey("messages"));
        expect("/validate", api.validate(new ValidateRequest().output("[1, 2,]")).getValue().equals(List.of(1, 2)));
        try {
            api.validate(new ValidateRequest().output("[1, 2, 3"));
            expect("a refusal", false);
        } catch (ApiException refused) {
            var refusal = client.getObjectMapper().readValue(refused.getResponseBody(), Refusal.class);
            expect("a refusal", refusal.getError().getSoFar().equals(List.of(1, 2)));
        }

        var job = new FillRequest().schema(schema).target(Target.OPENAI).context("1 and 2");
        var wanted = api.fill(job).getRequests().get(0);
        var filled = api.fill(job.addRepliesItem(new GivenReply().id(wanted.getId()).output("{\"value\": [1, 7]}")));
        expect("/fill", filled.getDoubts().get(0).getPointer().equals("/1"));
        var document = new ScoredDocument().label(List.of(1, 2)).value(filled.getValue()).doubts(filled.getDoubts());
        expect("/score", api.score(new ScoreRequest().addDocumentsItem(document)).getTotals().getRight() == 1);
        expect("/learn", api.learn(new LearnRequest().schema(schema).addDocumentsItem(document)).getLessons() instanceof Map);

        expect("/healthz", api.live().getStatus().equals("ok"));
        expect("/readyz", api.ready().getStatus().equals("ready"));
        expect("/metrics", api.metrics().contains("fillplan_requests"));
        expect("/openapi.yaml", api.descriptionWithHttpInfo().getStatusCode() == 200);
    }

    static void expect(String what, boolean holds) {
        if (!holds) throw new AssertionError(what);
        System.out.println("Java ok: " + what);
    }
}
