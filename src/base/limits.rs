//! Every limit, in one place. `docs/operations.md` lists them for operators.

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;

// Any JSON text: a schema, a provider's reply or a model's answer.

/// Bytes in a request body, and in a line of `validate --lines` beside its images.
pub const BODY_BYTES: usize = 8 * MIB;
/// Arrays and objects inside one another.
pub const NESTING: usize = 128;
/// Values in one request's output. Bounds memory: a value can be 2 bytes of text and 100 in memory.
pub const OUTPUT_VALUES: usize = 1_000_000;
/// Digits of an integer that a package turns into one of its language. That takes more than linear time.
pub const INTEGER_DIGITS: usize = 1_000_000;
/// Separate JSON values in one output.
pub const CANDIDATES: usize = 10_000;

// Documents, and the files that they are read from.

/// Pages of a document.
pub const PAGES: usize = 5_000;
/// Bytes of a document with its images, in a package or on the command line.
pub const DOCUMENT_BYTES: usize = 512 * MIB;
/// Characters that a page counts as, for `split`, if only its image is shown.
pub const PAGE_CHARS: usize = 3_000;
/// Images in a closing question or a request for omitted rows.
pub const IMAGES_IN_LATER_REQUEST: usize = 20;

/// The images that a provider takes in one request. Bytes are those of Base64, and leave room for the prompt.
pub struct ImageLimits {
    pub count: usize,
    pub each_bytes: usize,
    pub all_bytes: usize,
}

pub const OPENAI_IMAGES: ImageLimits = ImageLimits { count: 1_500, each_bytes: 20 * MIB, all_bytes: 50_000_000 };
pub const ANTHROPIC_IMAGES: ImageLimits = ImageLimits { count: 100, each_bytes: 5 * MIB, all_bytes: 31_000_000 };
pub const BEDROCK_IMAGES: ImageLimits = ImageLimits { count: 20, each_bytes: 5_000_000, all_bytes: usize::MAX };
pub const GEMINI_IMAGES: ImageLimits = ImageLimits { count: 3_600, each_bytes: usize::MAX, all_bytes: 95_000_000 };

#[cfg(feature = "read")]
pub mod read {
    use super::MIB;

    /// Bytes of a PDF, an image or an OCR engine's output.
    pub const FILE_BYTES: usize = 512 * MIB;
    /// Pixels of an image, also of one inside a PDF. A scan of A3 at 600 dpi has 70 million.
    pub const PIXELS: u64 = 100_000_000;
    /// Bytes that one stream of a PDF unpacks to, unless it is an image.
    pub const STREAM_BYTES: u64 = 64 * MIB as u64;
    /// Glyphs, paths and forms that one page of a PDF draws.
    pub const PAGE_OPERATIONS: usize = 2_000_000;
    /// The time for one page. Only a damaged file comes near it.
    pub const PAGE_TIME: std::time::Duration = std::time::Duration::from_secs(20);
    /// Pixels of the image that is made of a page, and of its longer side. Providers scale a larger one down, or refuse it.
    pub const IMAGE_PIXELS: f64 = 1_800_000.0;
    /// See [`IMAGE_PIXELS`].
    pub const IMAGE_SIDE: f64 = 2_000.0;
    /// Bytes that such an image should stay under.
    pub const IMAGE_BYTES: usize = 170_000;
    /// Columns of a page's text.
    pub const COLUMNS: f64 = 300.0;
}

// Schemas and plans.

/// Values in a schema.
pub const SCHEMA_VALUES: usize = 250_000;
/// Bytes of the full paths of a schema's members, `$id`s included. The validator keeps a copy of each.
pub const SCHEMA_PATH_BYTES: usize = 32 * MIB;
/// Bytes of a resolved `$id` or `$ref`. A longer one leads nowhere.
pub const URI_BYTES: usize = 2 * KIB;
/// Digits of a number in a schema, written out without an exponent.
pub const SCHEMA_NUMBER_DIGITS: u64 = 1_000;
/// Subschemas that lead to one another (`$ref`, `allOf`, `anyOf`...) for one and the same value.
pub const REFERENCE_CHAIN: usize = 200;
/// Subschemas that apply to one and the same value, once references are expanded.
pub const REFERENCE_FAN_OUT: u64 = 100_000;
/// Different targets of `$ref` in a schema.
pub const REFERENCE_TARGETS: usize = 5_000;
/// Tools in a request. Providers take 128 to 512.
pub const TOOLS: usize = 2_000;
/// Bytes in one pattern.
pub const PATTERN_BYTES: usize = 64 * KIB;
/// Memory for all the compiled patterns of a schema.
pub const PATTERN_MEMORY: usize = 32 * MIB;
/// Memory for a pattern's states that small requests share, on each thread.
pub const SHARED_PATTERN_CACHE: usize = 32 * KIB;
/// Memory for a pattern's states in one large request.
pub const OWN_PATTERN_CACHE: usize = 4 * MIB;
/// Memory for the states of a key of `patternProperties`, which the validator crate matches itself.
pub const NAME_PATTERN_CACHE: usize = 64 * KIB;
/// Nodes in a plan's tree, fields included.
pub const PLAN_NODES: usize = 100_000;
/// Objects, arrays and unions inside one another in a plan, once references are expanded.
pub const PLAN_DEPTH: usize = 256;
/// Bytes of a serialized plan, without `questions` and `computed`.
pub const PLAN_BYTES: usize = 48 * MIB;
/// Keywords read and merged to compile one schema.
pub const COMPILE_STEPS: usize = 5_000_000;
/// Options of a `decide.choice`. Part of the plan format: changing it changes fingerprints.
pub const CHOICE_OPTIONS: usize = 255;
/// Levels of a `decide.score`. Part of the plan format: changing it changes fingerprints.
pub const SCORE_LEVELS: usize = 11;
/// Default memory for cached validators and plans.
pub const CACHE_MIB: u32 = 32;

// Requests for a model.

/// Bytes of a source whose spans go into a grammar. `docs/prepare.md` has the measurements behind it.
pub const GRAMMAR_SOURCE_BYTES: usize = 32 * KIB;
/// Words and marks of such a source for vLLM and SGLang. Their engine llguidance overflows its stack at about 3,800.
pub const LLGUIDANCE_SOURCE_TOKENS: usize = 3_000;
/// The largest `minItems` that a grammar enforces. Engines write out each repetition.
pub const GRAMMAR_COUNT: usize = 32;
/// The largest bound on a length that is sent in a provider's schema, for the same reason.
pub const SENT_COUNT: usize = 500;
/// Digits of a numeral with a fraction or an exponent that a grammar offers.
pub const NUMERAL_DIGITS: u64 = 64;
/// Spans that a grammar lists for a field with a pattern or format. With more, the field takes any span.
pub const NARROWED_SPANS: usize = 256;
/// Words and marks in one of those spans.
pub const NARROWED_TOKENS: usize = 16;
/// Steps of a request after which it no longer looks for those spans.
pub const NARROWING_STEPS: u64 = 20_000_000;
/// Nodes of a plan for which two examples are made up. They about double the prompt.
pub const SAMPLE_NODES: usize = 64;
/// Bytes from which a part of a schema that comes several times is sent only once.
pub const SHARED_DEFINITION_BYTES: usize = 200;
/// Levels of a decision model's score. One with more is asked as a choice.
pub const DECISION_LEVELS: usize = 10;
/// Questions in a request, and options of one, that Ollama takes for a decision model. Other servers take more.
pub const OLLAMA_QUESTIONS: usize = 64;
pub const OLLAMA_OPTIONS: usize = 26;
/// Pieces of one long source.
pub const PIECES: usize = 10_000;
/// Characters in which two pieces overlap, at most.
pub const OVERLAP_CHARS: usize = 1_000;
/// Bytes of a table's header that a later piece is shown.
pub const TABLE_HEADER_BYTES: usize = 2 * KIB;
/// How often a piece whose answer was cut off is halved.
pub const HALVINGS: usize = 3;
/// Fields in a closing question.
pub const CLOSING_FIELDS: usize = 64;
/// Whole pieces that it shows, for booleans.
pub const CLOSING_PIECES: usize = 4;
/// Characters on each side of a rival that a closing question shows.
pub const CLOSING_MARGIN_CHARS: usize = 300;
/// Warnings `out_of_place` in one reply. `doubts` has them all.
pub const MISPLACED_WARNINGS: usize = 500;
/// Bytes of one rule of `x-check`.
pub const RULE_BYTES: usize = 2_000;
/// Its brackets and operators inside each other.
pub const RULE_DEPTH: usize = 64;
/// Bits of a fraction that it counts with. Past them it is passed over.
pub const RULE_NUMBER_BITS: u64 = 2_048;
/// Items up to which a list may be a selection, such as "the three largest". Its omitted rows are doubted, and not asked about.
pub const SELECTION_ITEMS: usize = 20;
/// Rounds of requests for omitted rows. What is left after them stays a doubt.
pub const FOLLOW_UP_ROUNDS: usize = 32;
/// Answers in one vote, and opinions in one conversation.
pub const ANSWERS: usize = 16;
/// Bytes of the requests that one reply of /prepare or /fill holds.
pub const REQUESTS_BYTES: usize = 64 * MIB;
/// Bytes of one reply in a conversation, with its log-probabilities or all the chunks of its stream.
pub const REPLY_BYTES: usize = 64 * MIB;
/// Bytes of a line of a journal. A reply of the largest size fits, with escapes.
pub const JOURNAL_LINE_BYTES: u64 = 4 * REPLY_BYTES as u64;
/// Requests of one conversation that a package has under way at once.
pub const CONCURRENT_REQUESTS: usize = 4;
/// Documents that a run may have started for each of those, so that one slow document does not leave the others idle.
pub const DOCUMENTS_AHEAD: usize = 4;
/// Documents in a row on which the caller's client may fail before `fill_many` gives up.
pub const FAILURES_IN_A_ROW: usize = 10;
/// Rivals that one `pieces_disagree` names.
pub const RIVALS: usize = 3;
/// The most that `retries` may be.
pub const MOST_RETRIES: usize = 100;
/// How often a conversation asks again, by default.
pub const RETRIES: usize = 2;
/// Tokens in Ollama's usual context. It cuts a longer prompt in silence, unless the request asks for more.
pub const OLLAMA_CONTEXT_TOKENS: usize = 4_096;
/// Tokens in the context of its smallest models.
pub const OLLAMA_SMALLEST_CONTEXT_TOKENS: usize = 2_048;
/// Tokens of a context that are kept for each image, and at least for the answer.
pub const OLLAMA_SPARE_TOKENS: usize = 1_024;
/// Tokens that Anthropic and Bedrock are told to allow for an answer, and the most that Ollama's context keeps for one.
pub const ANSWER_TOKENS: usize = 8_192;

// Work. A step is one look at a value, or a few bytes scanned: about 10 ns.

/// Steps to find, coerce, check and ground one output.
pub const WORK_STEPS: u64 = 60_000_000;
/// Further steps for a request that joins pieces, votes or scores, since it reads more than one output.
pub const JOINING_STEPS: u64 = 45_000_000;
/// Steps for a score or for lessons in the caller's own process, where no other caller waits.
pub const OWN_PROCESS_STEPS: u64 = 20_000_000_000;
/// Further steps that a conversation gets for each byte of its source and of the replies that it asked for.
pub const STEPS_PER_BYTE: u64 = 200;
/// The most that they come to in one request to /fill.
pub const FILL_STEPS: u64 = 400_000_000;
/// Bytes of a request to /fill, which holds all replies so far.
pub const FILL_BODY_BYTES: usize = 32 * MIB;
/// Values in the rows of all its answers, as estimated from the source. Twice as many can still be joined.
pub const FILL_VALUES: usize = 200_000;
/// Bytes of the sources of all its opinions.
pub const FILL_SOURCE_BYTES: usize = 8 * MIB;
/// Journals whose index a process keeps, for the next call that names the same file.
pub const OPEN_JOURNALS: usize = 8;
/// Steps for work that a reply can do without: to list a value's violations, or the spans that fit a pattern.
pub const OPTIONAL_STEPS: u64 = 20_000_000;
/// Steps to search one output for the readings of broken structure. Past them, only the conventional reading is sought.
pub const SEARCH_STEPS: u64 = 30_000_000;
/// Steps of a request after which it no longer looks for the passages that missing strings almost are.
pub const NEAR_STEPS: u64 = 30_000_000;
/// Ways to read a text that the search follows at once.
pub const SEARCH_WIDTH: usize = 512;
/// Edits that it remembers, along all of them.
pub const SEARCH_EDITS: usize = 1_000_000;
/// Equally small readings that are compared.
pub const READINGS: usize = 256;
/// Bytes of all the readings that are compared.
pub const READING_BYTES: usize = 16 * MIB;
/// Lost, surplus or mistyped quotes, brackets and colons that are mended in one value, closers at its end aside.
pub const BREAKS: u8 = 2;
/// Bytes of an unfinished key, number or comment that a stream reads again for each chunk.
pub const STREAM_REREAD_BYTES: usize = 256;
/// Leading members among which a stream looks for the tag of a union.
pub const STREAM_TAG_MEMBERS: usize = 8;
/// Steps that a request may take on a network thread before it moves to a worker.
pub const INLINE_STEPS: u64 = 50_000;
/// Bytes of a body that may be handled on a network thread.
pub const INLINE_BODY_BYTES: usize = 32 * KIB;
/// Stack that inline work may use. Small, so that a caller's own thread has room for it.
pub const INLINE_STACK_BYTES: usize = 256 * KIB;
/// Stack that a worker may use for one validation.
pub const WORK_STACK_BYTES: usize = 16 * MIB;
/// Stack reserved for each thread. Only the part in use takes memory.
pub const THREAD_STACK_BYTES: usize = 64 * MIB;
/// Backtracking steps in one match of a pattern with lookaround or backreferences.
pub const PATTERN_BACKTRACKS: usize = 200_000;

// Votes and scores.

/// Rows times rows that are paired exactly, once equal rows are set aside. Longer lists are paired by their rarest values.
pub const EXACT_PAIRS: usize = 128 * 128;
/// Rows that one row of a longer list is compared with in each round.
pub const PAIRING_CANDIDATES: usize = 48;
/// Bytes from the first to the last value of one row. What stands further up is from a heading.
pub const ROW_BYTES: usize = 600;
/// Bytes of a document's id in a score, which each of its mistakes repeats.
pub const ID_BYTES: usize = KIB;
/// A value that the model gave a lower probability is doubted as `unlikely`.
pub const UNLIKELY_BELOW: f64 = 0.8;
/// Resamples for one interval.
pub const RESAMPLES: usize = 1_000;
/// More documents than this are resampled in as many random batches.
pub const RESAMPLED_BATCHES: usize = 200;
/// Values in one stored result or label, with its grounding and its document.
pub const STORED_VALUES: usize = 2_000_000;
/// Characters of a value on the page of a score.
pub const PAGE_CELL_CHARS: usize = 1_000;
/// Documents on a page for a reviewer, values in one of them, and bytes of the page.
pub const PAGE_DOCUMENTS: usize = 20_000;
pub const PAGE_VALUES: usize = 250_000;
pub const PAGE_BYTES: usize = 400 * MIB;
/// Thresholds of doubt in a score's `review`.
pub const REVIEW_THRESHOLDS: usize = 12;
/// Mistakes in each table of a score's page.
pub const PAGE_MISTAKES: usize = 5_000;

// Replies.

/// Problems, warnings or coercions listed in one reply.
pub const PROBLEMS: usize = 1_000;
/// Characters in a message.
pub const MESSAGE_CHARS: usize = 280;
/// Characters of a name or value quoted in a message.
pub const QUOTED_CHARS: usize = 60;
/// Characters of a near passage quoted in a message.
pub const NEAR_CHARS: usize = 150;
/// Bytes of the paths and pointers listed in one reply, which repeat the names above them.
pub const PLACE_BYTES: usize = 16 * MIB;
/// Problems named in a `retry_prompt`.
pub const RETRY_PROBLEMS: usize = 8;

#[cfg(feature = "cli")]
pub use of_binary::*;

#[cfg(feature = "cli")]
mod of_binary {
    use std::time::Duration;

    use super::{KIB, MIB};

    // `--lines`.

    /// Bytes that are read at once. Their lines go to one thread, and each thread has at most three such batches.
    pub const LINES_BATCH_BYTES: usize = 256 * KIB;
    /// Bytes of a line of results, labels or documents, with its images.
    pub const LINE_BYTES: usize = super::DOCUMENT_BYTES;
    /// Requests and bytes in a file of OpenAI's batches.
    pub const OPENAI_BATCH: (usize, usize) = (50_000, 200_000_000);
    /// The same for Anthropic's.
    pub const ANTHROPIC_BATCH: (usize, usize) = (100_000, 256_000_000);
    /// Lines in a batch, since a short line can have a long reply.
    pub const LINES_BATCH: usize = 256;
    /// Different fields, and different ignored members, that the summary keeps.
    pub const SUMMARY_NAMES: usize = 1_000;
    /// Fields that it shows.
    pub const SUMMARY_FIELDS: usize = 20;

    // The server.

    /// Default memory for large bodies and replies that wait or are under way.
    pub const BODY_MEMORY_MIB: u32 = 96;
    /// Default number of open connections. Below the common limit of 1,024 open files.
    pub const CONNECTIONS: u32 = 960;
    /// Default number of requests that wait for a worker.
    pub const QUEUE: u32 = 256;
    /// Bytes of a body for one worker. Work takes up to 40 times as much memory, so a longer body takes the place of more.
    pub const WORKER_BYTES: usize = 2 * MIB;
    /// Further workers for small bodies alone, so that a new schema never waits behind large requests.
    pub const SMALL_WORKERS: usize = 1;
    /// Most workers started by default, so that a node's core count does not decide the memory used.
    pub const DEFAULT_WORKERS: usize = 2;
    /// Bytes that gzip may add to a body that it cannot make smaller.
    pub const GZIP_OVERHEAD_BYTES: usize = 64 * KIB;
    /// Bytes of gzip that may be decoded on a network thread.
    pub const INLINE_GZIP_BYTES: usize = 2 * KIB;
    /// Bytes of a request's line and headers.
    pub const HEADER_BYTES: usize = 64 * KIB;
    /// Bytes of an `x-request-id` that is passed on.
    pub const REQUEST_ID_BYTES: usize = 128;
    /// Default seconds to send a request's headers, and again to send its body.
    pub const REQUEST_SECONDS: u32 = 20;
    /// Default seconds that a connection may idle. Longer than common client pools keep theirs.
    pub const IDLE_SECONDS: u32 = 620;
    /// Default seconds from SIGTERM to exit.
    pub const SHUTDOWN_SECONDS: u32 = 10;
    /// How long after SIGTERM new connections are still served, while `/readyz` fails.
    pub const SHUTDOWN_NOTICE: Duration = Duration::from_secs(1);
    /// How long after that an idle connection stays open, for a request that is already on its way.
    pub const SHUTDOWN_LINGER: Duration = Duration::from_millis(200);
    /// How long `fillplan health` waits.
    pub const HEALTH_TIMEOUT: Duration = Duration::from_secs(2);
    /// Bytes of log lines that may wait for the log's reader.
    pub const LOG_BYTES: usize = 4 * MIB;
    /// Bytes of a refused body that are read and discarded, so that its client sees the refusal.
    pub const DISCARDED_BYTES: usize = 64 * MIB;
    /// Bytes of a reply that does not count against the memory for large bodies.
    pub const UNCOUNTED_REPLY_BYTES: usize = 64 * KIB;
}

/// For lessons.
pub mod lessons {
    /// The accuracy that is asked for by default.
    pub const ACCURACY: f64 = 0.99;
    /// Parts that the labelled documents are dealt into. Each is measured with the lessons of the others.
    pub const FOLDS: usize = 5;
    /// Fields that the weights are fitted to. Of more, a sample is taken.
    pub const EXAMPLES: usize = 30_000;
    /// What lessons hold at most: weights, values, words and forms that were seen, and fields. The commonest are kept.
    pub const WEIGHTS: usize = 8_000;
    pub const SEEN: usize = 12_000;
    pub const RECORDS: usize = 10_000;
    /// Bytes and words at the start of a value that lessons look at.
    pub const VALUE_BYTES: usize = 256;
    pub const WORDS: usize = 24;
    /// Further steps for a request to /learn.
    #[cfg(feature = "cli")]
    pub const STEPS: u64 = 240_000_000;
    /// Memory for the lessons that requests have sent.
    pub const CACHE_BYTES: u64 = 16 * super::MIB as u64;
}
