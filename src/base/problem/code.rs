//! The catalogue of error types and codes. Callers match on these names: add, never rename.
//! `docs/errors.md` explains each one, and a test keeps that page complete.

use strum::IntoStaticStr;

/// Why a request was refused: the `type` of the routes' error body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[cfg_attr(test, derive(strum::EnumIter))]
#[non_exhaustive]
#[strum(serialize_all = "snake_case")]
pub enum ErrorKind {
    /// The caller's request has a missing, mistyped or unknown member.
    InvalidRequest,
    /// The service has no such route.
    NotFound,
    /// The route does not take this method.
    MethodNotAllowed,
    /// The body did not arrive in time.
    RequestTimeout,
    /// The request is past the limit of size.
    PayloadTooLarge,
    /// The schema is not valid, has no plan, or is past a limit.
    InvalidSchema,
    /// The output is past a limit of nesting or work.
    LimitExceeded,
    /// The reply holds no JSON answer.
    NoJson,
    /// Its JSON is broken, and has no sensible reading.
    MalformedJson,
    /// It was cut off.
    TruncatedOutput,
    /// Its value does not satisfy the schema.
    SchemaViolation,
    /// It can be read in several ways, or would have had a warning.
    AmbiguousOutput,
    /// The model refused to answer, or a filter stopped it.
    Refused,
    /// A value is not in the source.
    UngroundedOutput,
    /// A bug in fillplan.
    InternalError,
    /// The service has no room for the request now.
    Overloaded,
}

impl ErrorKind {
    /// The HTTP status that the service answers with.
    pub fn status(self) -> u16 {
        match self {
            Self::InvalidRequest => 400,
            Self::NotFound => 404,
            Self::MethodNotAllowed => 405,
            Self::RequestTimeout => 408,
            Self::PayloadTooLarge => 413,
            Self::InternalError => 500,
            Self::Overloaded => 503,
            _ => 422,
        }
    }
}

/// What one problem or warning is. `docs/errors.md` explains each, under the name that it prints as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, strum::Display)]
#[cfg_attr(test, derive(strum::EnumIter))]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Code {
    // The request.
    InvalidJson,
    MissingMember,
    UnknownMember,
    InvalidMember,
    ConflictingMembers,
    UnknownResponse,
    ProviderError,
    PromptCutOff,
    UncoveredSource,
    InvalidJournal,
    UnreadableFile,
    NothingToShow,
    TooManyImages,
    UnknownRoute,
    WrongMethod,
    BodyTooLarge,
    BodyIncomplete,
    UnsupportedEncoding,
    QueueFull,
    MemoryFull,
    ShuttingDown,
    Internal,
    // Limits.
    TooDeep,
    TooManyValues,
    TooManyCandidates,
    TooMuchWork,
    TooManyProblems,
    TooManyReferences,
    TooManyTools,
    TooManyPieces,
    TooManyAnswers,
    JobTooLarge,
    IdTooLong,
    PathsTooLong,
    NumberTooLarge,
    PatternTooLarge,
    PlanTooLarge,
    // The schema.
    NotASchema,
    UnknownEnvelope,
    SeveralSchemas,
    InvalidKeyword,
    InvalidPattern,
    UnresolvableRef,
    ExternalRef,
    CircularRef,
    Unsatisfiable,
    InvalidExtension,
    InvalidRule,
    UnknownKeyword,
    MisspeltKeyword,
    UnsupportedKeyword,
    UnsupportedRef,
    UnsupportedType,
    UnsupportedUnion,
    UnsupportedEnum,
    UnsupportedFormat,
    NothingToDecide,
    UndeclaredProperty,
    NotAQuestion,
    // Warnings on a plan.
    FreeValue,
    NotEnforced,
    IgnoredKeyword,
    PropertyLeftOut,
    // Warnings on a request for a model.
    Unconstrained,
    SourceTooLong,
    ExampleChanged,
    ManyQuestions,
    // The output.
    EmptyOutput,
    NoJsonFound,
    MissingToolCall,
    UnknownTool,
    UnexpectedText,
    MissingValue,
    Placeholder,
    NotANumber,
    Expression,
    UnclosedString,
    AmbiguousQuotes,
    MismatchedBracket,
    SeveralReadings,
    CutOff,
    UnclosedReasoning,
    ModelRefused,
    SchemaEcho,
    NotInContext,
    Doubted,
    InvalidLessons,
    PageTooLarge,
    // Violations.
    WrongType,
    MissingProperty,
    UnexpectedProperty,
    InvalidPropertyName,
    NotInEnum,
    OutOfRange,
    NotAMultiple,
    WrongLength,
    PatternMismatch,
    WrongFormat,
    DuplicateItems,
    NoMatchingVariant,
    SeveralMatchingVariants,
    NotAllowed,
    FailedValidator,
    NotInSource,
    ExampleValue,
    // Warnings on an answer.
    SeveralAnswers,
    DuplicateKey,
    SuspiciousEscape,
    DamagedString,
    IncidentalValue,
    MemberBesideArguments,
    UnmatchedTokens,
    GuessedStructure,
    Salvaged,
    PossibleDraft,
    NoKnownProperty,
    MisnamedProperty,
    MissingTarget,
    ContainerAsString,
    NothingToGround,
    OutOfPlace,
    VariantLost,
    PiecesDisagree,
    ItemsMerged,
    NotLookedFor,
    AnswerLeftOut,
    UnknownReply,
    RowsAdded,
    UnreadableLabel,
    AccuracyNotReached,
    FewLabels,
}

/// What a warning on an answer is about, which decides whether the answer is returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningKind {
    /// What the model wrote, or what the caller meant. It is refused by default.
    Guess,
    /// Whether the model is right.
    Doubt,
    /// Neither. It never refuses.
    Note,
}

impl Code {
    /// Its kind, where it is a warning. A code that is not listed here is a guess, so that a new one is safe.
    pub fn warning_kind(self) -> WarningKind {
        match self {
            Self::OutOfPlace => WarningKind::Doubt,
            Self::NothingToGround
            | Self::UnmatchedTokens
            | Self::UnknownEnvelope
            | Self::NotLookedFor
            | Self::AnswerLeftOut
            | Self::UnknownReply
            | Self::RowsAdded
            | Self::UnreadableLabel
            | Self::AccuracyNotReached
            | Self::FewLabels
            | Self::Unconstrained
            | Self::SourceTooLong
            | Self::NotInContext
            | Self::ManyQuestions
            | Self::ExampleChanged => WarningKind::Note,
            _ => WarningKind::Guess,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use strum::IntoEnumIterator;

    #[test]
    fn the_manual_and_the_api_description_list_every_name() {
        let manual = include_str!("../../../docs/errors.md");
        let description = include_str!("../../../openapi.yaml");
        for name in Code::iter().map(<&str>::from).chain(ErrorKind::iter().map(<&str>::from)) {
            assert!(manual.contains(&format!("`{name}`")), "docs/errors.md lacks {name}");
        }
        for name in ErrorKind::iter().map(<&str>::from) {
            assert!(description.contains(&format!("- {name}\n")), "openapi.yaml lacks {name}");
        }
    }
}
