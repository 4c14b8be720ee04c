//! The containers that a reading has open, and whether the text's indentation agrees with them.

use foldhash::HashMap;

use crate::base::limits;
use crate::syntax::parse::tokens::Bracket;

/// Equal stacks of open containers have the same number, so that readings which meet again are merged.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stack(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layout {
    Inline,
    /// Its first entry starts a line, and so should its closer.
    Block,
    /// The outer brace of `{{`, which holds one object and nothing else.
    OuterBrace,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OpenBracket {
    pub bracket: Bracket,
    pub layout: Layout,
    pub outer: Stack,
    depth: usize,
    /// Of the line that it opens on.
    indent: Option<usize>,
    /// Of its entries that start a line.
    entry_indent: Option<usize>,
}

#[derive(Default)]
pub struct Stacks {
    innermost: Vec<OpenBracket>,
    numbers: HashMap<OpenBracket, Stack>,
}

impl Stack {
    pub const EMPTY: Self = Self(u32::MAX);
}

impl OpenBracket {
    /// `column` is None for a closer that does not start its line.
    pub fn may_close_at(&self, column: Option<usize>) -> bool {
        match (self.layout, column) {
            (Layout::Block, None) => false,
            (Layout::Block, Some(column)) => self.indent.is_none_or(|indent| indent == column),
            (_, column) => column.zip(self.indent).is_none_or(|(column, indent)| column >= indent),
        }
    }
}

impl Stacks {
    pub fn innermost(&self, stack: Stack) -> Option<OpenBracket> {
        self.innermost.get(stack.0 as usize).copied()
    }

    pub fn has_array(&self, stack: Stack) -> bool {
        std::iter::successors(self.innermost(stack), |open| self.innermost(open.outer))
            .any(|open| open.bracket != Bracket::Curly)
    }

    fn numbered(&mut self, open: OpenBracket) -> Stack {
        *self.numbers.entry(open).or_insert_with(|| {
            crate::base::work::charge(20);
            self.innermost.push(open);
            Stack(self.innermost.len() as u32 - 1)
        })
    }

    /// Without an `indent` of its own, a container has that of the entries around it. None past the limit of nesting.
    pub fn push(&mut self, outer: Stack, bracket: Bracket, layout: Layout, indent: Option<usize>) -> Option<Stack> {
        let around = self.innermost(outer);
        let depth = around.map_or(0, |open| open.depth) + usize::from(layout != Layout::OuterBrace);
        let inherited = match around {
            Some(open) if layout == Layout::Block => open.entry_indent,
            Some(open) => open.entry_indent.or(open.indent),
            None => None,
        };
        let indent = indent.or(inherited);
        (depth <= limits::NESTING)
            .then(|| self.numbered(OpenBracket { bracket, layout, outer, depth, indent, entry_indent: None }))
    }

    /// The stack after an entry that starts a line at `column`, and whether it stands where it should.
    pub fn enter(&mut self, stack: Stack, column: usize) -> (Stack, bool) {
        match self.innermost(stack) {
            Some(OpenBracket { entry_indent: Some(usual), .. }) => (stack, usual == column),
            Some(open) => (
                self.numbered(OpenBracket { entry_indent: Some(column), ..open }),
                open.indent.is_none_or(|indent| column > indent),
            ),
            None => (stack, true),
        }
    }
}

/// The column of the token after `gap`, if it starts a line.
pub fn column_after(gap: &str) -> Option<usize> {
    gap.rsplit_once('\n').map(|(_, indent)| indent.len())
}

/// The indentation of the line that `before` ends in.
pub fn line_indent(before: &str) -> usize {
    let line = before.rsplit('\n').next().unwrap_or(before);
    crate::base::work::scan(line.len());
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
