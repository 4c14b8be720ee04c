//! Stretches of a source, put together as a text of their own. A place in it can be traced back.

use std::ops::Range;

#[derive(Clone, Default)]
pub struct Excerpt {
    pub text: String,
    /// Where each stretch starts in `text`, and its bytes in the source.
    origins: Vec<(usize, Range<usize>)>,
}

impl Excerpt {
    /// Adds a stretch as a line.
    pub fn push(&mut self, source: &str, stretch: Range<usize>) {
        self.origins.push((self.text.len(), stretch.clone()));
        self.text.extend([&source[stretch], "\n"]);
    }

    /// From its first character in the source to its last. None if it starts or ends outside the stretches.
    pub fn in_source(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let in_source = |at: usize| {
            let (start, stretch) = self.origins[..self.origins.partition_point(|(start, _)| *start <= at)].last()?;
            Some(stretch.start + at - start).filter(|at| stretch.contains(at))
        };
        let (start, last) = (in_source(range.start)?, in_source(range.end.checked_sub(1)?)?);
        (start <= last).then_some(start..last + 1)
    }
}
