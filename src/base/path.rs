//! Places: paths into a request, and positions in a text.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use crate::base::json::{Json, ObjectWriter, escape_pointer_step, unescape_pointer_step, write_list, write_string};
use crate::base::work;

/// One step of a path into a JSON value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Step {
    /// The member of an object.
    Name(String),
    /// The item of an array.
    Index(usize),
}

/// A path into the request.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(pub Vec<Step>);

impl Path {
    pub fn name(mut self, name: &str) -> Self {
        self.0.push(Step::Name(name.to_owned()));
        self
    }

    pub fn index(mut self, index: usize) -> Self {
        self.0.push(Step::Index(index));
        self
    }

    /// The place in `value` that an RFC 6901 pointer leads to.
    pub fn in_output(value: &Json<'_>, pointer: &str) -> Self {
        let (mut loc, mut reached) = (Self::from("output"), Some(value));
        for step in pointer.split('/').skip(1).map(unescape_pointer_step) {
            (loc, reached) = match (reached, step.parse()) {
                (Some(Json::Array(items)), Ok(index)) => (loc.index(index), items.get(index)),
                _ => (loc.name(&step), reached.and_then(|holder| holder.get(&step))),
            };
        }
        loc
    }

    /// The same place in one item of the request's member `pieces` or `answers`.
    pub fn inside(self, member: &str, index: usize) -> Self {
        Self([Self::from(member).index(index).0, self.0].concat())
    }

    /// The leading steps that say which of several answers or pieces it is in, if any.
    pub fn answer(&self) -> &[Step] {
        let mut length = 0;
        while let [Step::Name(member), Step::Index(_), ..] = &self.0[length..]
            && (member == "pieces" || member == "answers")
        {
            length += 2;
        }
        &self.0[..length]
    }

    /// The pointer into the value that the model wrote, be that for a piece or one of several answers.
    pub fn pointer_in_answer(&self) -> String {
        Self(self.0[self.answer().len()..].to_vec()).pointer()
    }

    /// Its steps into objects. They are the same for the same field of every item.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|step| if let Step::Name(name) = step { Some(name.as_str()) } else { None })
    }

    /// Whether it leads to a part of the model's value, and not to the whole.
    pub fn is_inside_output(&self) -> bool {
        matches!(&self.0[..], [Step::Name(member), _, ..] if member == "output")
    }

    pub fn root(&self) -> Self {
        Self(self.0.iter().take(1).cloned().collect())
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(|step| if let Step::Name(name) = step { name.len() + 3 } else { 4 }).sum()
    }

    /// The RFC 6901 pointer into the request member that the path starts with.
    pub fn pointer(&self) -> String {
        let mut pointer = String::with_capacity(self.size());
        for step in self.0.iter().skip(1) {
            pointer.push('/');
            match step {
                Step::Name(name) if name.contains(['~', '/']) => pointer.push_str(&escape_pointer_step(name)),
                Step::Name(name) => pointer.push_str(name),
                Step::Index(index) => pointer.push_str(itoa::Buffer::new().format(*index)),
            }
        }
        pointer
    }

    pub fn write(&self, out: &mut String) {
        write_list(out, &self.0, |out, step| match step {
            Step::Name(name) => write_string(out, name),
            Step::Index(index) => out.push_str(&index.to_string()),
        });
    }
}

impl<'a> Json<'a> {
    /// The value that these steps lead to.
    pub fn at_steps(&self, steps: &[Step]) -> Option<&Self> {
        work::charge(2 * steps.len() as u64);
        steps.iter().try_fold(self, |value, step| match step {
            Step::Name(name) => value.get(name),
            Step::Index(index) => value.as_array()?.get(*index),
        })
    }

    /// The value at a path that starts with the request's member which this is.
    pub fn at_path(&self, path: &Path) -> Option<&Self> {
        self.at_steps(path.0.get(1..)?)
    }
}

impl From<&str> for Path {
    fn from(member: &str) -> Self {
        Self::default().name(member)
    }
}

/// A path that is cheap to extend and share during a walk, and becomes a [`Path`] only when needed.
#[derive(Clone, Default)]
pub struct Trail<'a>(Option<Rc<(Trail<'a>, Link<'a>)>>);

/// A [`Step`] that borrows its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Link<'a> {
    Name(&'a str),
    Index(usize),
}

impl Link<'_> {
    /// As a step of an RFC 6901 pointer.
    pub fn in_pointer(self) -> String {
        match self {
            Self::Name(name) => escape_pointer_step(name),
            Self::Index(index) => index.to_string(),
        }
    }
}

impl<'a> Trail<'a> {
    /// The RFC 6901 pointer into the member that it starts with.
    pub fn pointer(&self) -> String {
        Path::from(self).pointer()
    }

    pub fn new(member: &'a str) -> Self {
        Self::default().name(member)
    }

    pub fn name(&self, name: &'a str) -> Self {
        Self(Some(Rc::new((self.clone(), Link::Name(name)))))
    }

    pub fn index(&self, index: usize) -> Self {
        Self(Some(Rc::new((self.clone(), Link::Index(index)))))
    }

    pub fn step(&self, link: Link<'a>) -> Self {
        Self(Some(Rc::new((self.clone(), link))))
    }

    pub fn depth(&self) -> usize {
        self.links().count()
    }

    /// Equal for equal paths, in every run.
    pub fn identity(&self) -> usize {
        let mut hasher = DefaultHasher::new();
        self.links().for_each(|link| link.hash(&mut hasher));
        hasher.finish() as usize
    }

    /// From the last to the first.
    fn links(&self) -> impl Iterator<Item = &Link<'a>> {
        std::iter::successors(self.0.as_deref(), |(parent, _)| parent.0.as_deref()).map(|(_, link)| link)
    }
}

impl<'a> From<&'a Path> for Trail<'a> {
    fn from(loc: &'a Path) -> Self {
        loc.0.iter().fold(Self::default(), |trail, step| match step {
            Step::Name(name) => trail.name(name),
            Step::Index(index) => trail.index(*index),
        })
    }
}

impl From<&Trail<'_>> for Path {
    fn from(trail: &Trail<'_>) -> Self {
        let mut steps: Vec<_> = trail
            .links()
            .map(|link| match link {
                Link::Name(name) => Step::Name((*name).to_owned()),
                Link::Index(index) => Step::Index(*index),
            })
            .collect();
        steps.reverse();
        let loc = Self(steps);
        work::charge(4 * loc.0.len() as u64 + loc.size() as u64);
        loc
    }
}

/// A line and a column in code points, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub fn of(text: &str, offset: usize) -> Self {
        work::charge(offset as u64 / 128);
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = memchr::memrchr(b'\n', before.as_bytes()).map_or(0, |newline| newline + 1);
        Self {
            line: 1 + memchr::memchr_iter(b'\n', before.as_bytes()).count(),
            column: 1 + before[line_start..].chars().count(),
        }
    }

    pub fn write(self, object: &mut ObjectWriter<'_>) {
        object.number("line", self.line);
        object.number("column", self.column);
    }
}
