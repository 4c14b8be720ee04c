//! The fences and tags that are open at one point of a text. The scan of a whole text and the watch on a growing one share it.

use super::markup::{Language, Markup};
use super::reasoning::Reasoning;

#[derive(Clone, Copy)]
pub struct Enclosure {
    fence: Option<Language>,
    tag: Option<TagRole>,
    /// Only white space has passed since the text, a fence or a tag began, or reasoning ended.
    pub is_fresh: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TagRole {
    /// Such as `<answer>`, or any tag inside one.
    AnnouncesAnswer,
    Other,
}

impl Default for Enclosure {
    fn default() -> Self {
        Self { fence: None, tag: None, is_fresh: true }
    }
}

impl Enclosure {
    pub fn pass(&mut self, markup: &Markup) {
        match *markup {
            Markup::Fence(label) => {
                // A fence with a label always opens. A bare one closes the open fence, if there is one.
                self.fence = match (label, self.fence) {
                    (None, Some(_)) => None,
                    (label, _) => label.or(Some(Language::Data)),
                };
                self.is_fresh = self.fence.is_some();
            }
            Markup::Open { announces_answer } => {
                let is_answer = announces_answer || self.tag == Some(TagRole::AnnouncesAnswer);
                self.tag = Some(if is_answer { TagRole::AnnouncesAnswer } else { TagRole::Other });
                self.is_fresh = true;
            }
            Markup::Section { holds_answer } => {
                *self =
                    Self { fence: None, tag: holds_answer.then_some(TagRole::AnnouncesAnswer), is_fresh: holds_answer };
            }
            Markup::Close => (self.tag, self.is_fresh) = (None, false),
            Markup::Reasoning(Reasoning::End) => *self = Self::default(),
            Markup::Reasoning(Reasoning::Block | Reasoning::Unclosed) | Markup::Argument => {}
        }
    }

    pub fn is_fenced(self) -> bool {
        self.fence.is_some()
    }

    pub fn is_tagged(self) -> bool {
        self.tag.is_some()
    }

    pub fn is_open(self) -> bool {
        self.is_fenced() || self.is_tagged()
    }

    /// A value here beats one in plain prose.
    pub fn marks_answer(self) -> bool {
        self.fence.is_some() || self.tag == Some(TagRole::AnnouncesAnswer)
    }

    /// Inside a fence of a programming language.
    pub fn is_program(self) -> bool {
        self.fence == Some(Language::Code)
    }
}
