//! One part of a workbook as a stream of XML nodes, in bounded memory, and the text that they hold.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read, Take};

use memchr::memchr;
use quick_xml::XmlVersion;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};

use super::zip::PIECE_SIZE;
use crate::error::excerpt;
use crate::input::decode::{self, Reader};
use crate::invalid::Invalid;
use crate::record::RECORD_LIMIT;
use crate::workbook::entry::{EntryBatch, EntryInfo};
use crate::workbook::refusal::{damaged, out_of_place, refused};

/// The parser holds one whole node, and the name of each element that is open.
const NODE_LIMIT: u64 = 16 << 20;
const DEPTH_LIMIT: usize = 256;
const NAME_LIMIT: usize = 1024;

/// A depth of 1 is the root element's.
pub enum Node<'a> {
    Open { depth: usize, element: Element<'a> },
    Close { depth: usize },
    Text(Characters<'a>),
    End,
}

/// Takes an element that has just opened, and the reader, from which it may read the element's
/// text.
pub type Visit<'a> = &'a mut dyn FnMut(&Element<'_>, &mut Xml<'_>) -> io::Result<()>;

pub struct Xml<'a> {
    /// The limit is renewed for each node.
    parser: quick_xml::Reader<Take<BufReader<Reader<'a>>>>,
    buffer: Vec<u8>,
    depth: usize,
    has_root: bool,
    last: LastEvent,
    /// The encoding that the part declares, if that is not UTF-8.
    declared: Option<String>,
}

/// What the parser read last.
#[derive(PartialEq)]
enum LastEvent {
    Tag,
    /// Such as `<row/>`, whose `Close` is still to come.
    EmptyTag,
    Text,
}

impl<'a> Xml<'a> {
    /// `part` may be UTF-8, or UTF-16 with a BOM. What it declares counts only if it is neither,
    /// since writers declare UTF-16 and write UTF-8. Its `size` is only a hint.
    pub fn new(mut part: Reader<'a>, size: u64) -> io::Result<Self> {
        let mut head = Vec::new();
        part.by_ref().take(4).read_to_end(&mut head).map_err(damaged)?;
        match head[..] {
            [b'<' | 0xff, 0 | 0xfe, 0, 0] | [0, 0, ..] if head.iter().any(|&byte| byte != 0) => {
                return Err(other_encoding("UTF-32"));
            }
            [b'<', 0, ..] => return Err(other_encoding("UTF-16LE with no byte order mark")),
            [0, b'<', ..] => return Err(other_encoding("UTF-16BE with no byte order mark")),
            _ => {}
        }
        let text = decode::open(Box::new(Cursor::new(head).chain(part)), true).map_err(damaged)?;
        // A whole piece is inflated straight into a buffer that holds it, with no copy. But a
        // buffer is zeroed before it is used, so a small part gets a small one.
        let capacity = size.clamp(1 << 8, PIECE_SIZE as u64) as usize;
        let text = BufReader::with_capacity(capacity, text.reader).take(0);
        let parser = quick_xml::Reader::from_reader(text);
        let buffer = Vec::new();
        Ok(Self {
            parser,
            buffer,
            depth: 0,
            has_root: false,
            last: LastEvent::Text,
            declared: None,
        })
    }

    /// How many elements are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn bytes_read(&self) -> u64 {
        self.parser.buffer_position()
    }

    /// Some of the bytes that come next, for a fast path. There are none unless a tag was read
    /// last.
    #[inline]
    pub fn unread(&self) -> &[u8] {
        if self.last == LastEvent::Tag { self.parser.get_ref().get_ref().buffer() } else { b"" }
    }

    /// Passes over `length` unread bytes, after which elements of the same names are open.
    #[inline]
    pub fn skip(&mut self, length: usize) {
        self.parser.get_mut().set_limit(NODE_LIMIT);
        self.parser.stream().consume(length);
    }

    #[inline]
    pub fn next(&mut self) -> io::Result<Node<'_>> {
        if std::mem::replace(&mut self.last, LastEvent::Tag) == LastEvent::EmptyTag {
            self.depth -= 1;
            return Ok(Node::Close { depth: self.depth + 1 });
        }
        self.buffer.clear();
        self.parser.get_mut().set_limit(NODE_LIMIT + 1);
        let event = self.parser.read_event_into(&mut self.buffer);
        if self.parser.get_ref().limit() == 0 {
            return Err(refused("the workbook has an XML node over the limit of 16 MiB"));
        }
        let event = event.map_err(|error| match (error, &self.declared) {
            (quick_xml::Error::Encoding(_), Some(name)) => other_encoding(name),
            (quick_xml::Error::Encoding(_), None) => damaged("the text is not UTF-8"),
            (quick_xml::Error::Io(cause), _) => damaged(cause),
            (error, _) => damaged(error),
        })?;
        self.last = match event {
            Event::Start(_) | Event::End(_) => LastEvent::Tag,
            Event::Empty(_) => LastEvent::EmptyTag,
            _ => LastEvent::Text,
        };
        Ok(match event {
            Event::Start(start) | Event::Empty(start) => {
                if self.depth == DEPTH_LIMIT || start.name().0.len() > NAME_LIMIT {
                    return Err(damaged("an XML element is too deep, or its name too long"));
                }
                self.depth += 1;
                self.has_root = true;
                Node::Open { depth: self.depth, element: Element(start) }
            }
            // The parser has checked that an element is open.
            Event::End(_) => {
                self.depth -= 1;
                Node::Close { depth: self.depth + 1 }
            }
            Event::Eof if self.depth == 0 && self.has_root => Node::End,
            Event::Eof => return Err(damaged("a part ends too soon")),
            Event::Decl(declaration) => {
                let name = declaration.encoding().and_then(Result::ok);
                let name = name.filter(|name| !name.eq_ignore_ascii_case("UTF-8"));
                self.declared = name.map(|name| excerpt(name.as_bytes()));
                Node::Text(Characters(Event::Decl(declaration)))
            }
            event => Node::Text(Characters(event)),
        })
    }

    pub fn each_element(mut self, visit: Visit<'_>) -> io::Result<()> {
        loop {
            match self.next()? {
                Node::Open { element, .. } => visit(&Element(element.0.into_owned()), &mut self)?,
                Node::End => return Ok(()),
                _ => {}
            }
        }
    }

    /// Reads to the end of the element that has just opened, and fills `text` with what it holds.
    /// It keeps only a little more than a record may have.
    pub fn read_text(&mut self, text: &mut String) -> io::Result<()> {
        text.clear();
        let depth = self.depth;
        while self.depth >= depth {
            match self.next()? {
                Node::Text(content) if text.len() <= RECORD_LIMIT => content.push_to(text)?,
                // If the end tag before them was damaged, these would pass for text.
                Node::Open { element, .. } if matches!(element.name(), "c" | "f") => {
                    return Err(out_of_place(element.name()));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Fills `text` with a cell's text, which may come in runs. Its phonetic guides are left out.
    pub fn read_runs(&mut self, text: &mut String) -> io::Result<()> {
        text.clear();
        let depth = self.depth;
        let mut run = String::new();
        while self.depth >= depth {
            let Node::Open { element, .. } = self.next()? else { continue };
            let is_wanted = element.name() == "t" && text.len() <= RECORD_LIMIT;
            if element.name() != "r" {
                self.read_text(&mut run)?;
                text.push_str(if is_wanted { &run } else { "" });
            }
        }
        Ok(())
    }
}

fn other_encoding(name: &str) -> io::Error {
    refused(format!(
        "a part of the workbook is in {name}, which is not read; save it again in Excel"
    ))
}

/// Its name is taken without a prefix. Strict workbooks have other namespaces, but the same names.
pub struct Element<'a>(BytesStart<'a>);

fn local(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

impl<'a> Element<'a> {
    /// Makes an element that has no name.
    pub fn of_attributes(attributes: &'a str) -> Self {
        Self(BytesStart::from_content(attributes, 0))
    }

    #[inline]
    pub fn name(&self) -> &str {
        local(self.0.name().0)
    }

    /// Whether its name has a prefix, so that it may be of another program's making.
    pub fn is_foreign(&self) -> bool {
        self.0.name().0.contains(':')
    }

    #[inline]
    pub fn attribute(&self, name: &str) -> io::Result<Option<Cow<'_, str>>> {
        self.find_attribute(|key| key == name)
    }

    /// An attribute that holds a name, which may have the workbook's own escapes. It is empty if
    /// there is none.
    pub fn text(&self, name: &str) -> io::Result<String> {
        Ok(unescape(&self.attribute(name)?.unwrap_or_default()).into_owned())
    }

    /// Gives its `r:id`, whatever the prefix is.
    pub fn relationship_id(&self) -> io::Result<Option<Cow<'_, str>>> {
        self.find_attribute(|key| local(key) == "id" && !key.starts_with("xmlns:"))
    }

    #[inline]
    fn find_attribute(&self, is_it: impl Fn(&str) -> bool) -> io::Result<Option<Cow<'_, str>>> {
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(damaged)?;
            if is_it(attribute.key.0) {
                let value = attribute.normalized_value(XmlVersion::Implicit1_0);
                return value.map(Some).map_err(damaged);
            }
        }
        Ok(None)
    }

    /// An attribute that must make sense to `parse`, if it is there.
    pub fn parsed<T>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> io::Result<Option<T>> {
        let nonsense =
            |value| damaged(format_args!("<{} {name}='{value}'> is not valid", self.name()));
        self.attribute(name)?
            .map(|value| parse(value.trim_ascii()).ok_or_else(|| nonsense(value)))
            .transpose()
    }

    pub fn is_true(&self, name: &str) -> io::Result<bool> {
        Ok(self.attribute(name)?.is_some_and(|value| matches!(value.trim_ascii(), "1" | "true")))
    }
}

/// A piece of text, or a node such as a comment that adds none.
pub struct Characters<'a>(Event<'a>);

impl Characters<'_> {
    pub fn is_blank(&self) -> bool {
        !matches!(&self.0, Event::Text(piece) if !piece.trim_ascii().is_empty())
    }

    pub fn push_to(&self, text: &mut String) -> io::Result<()> {
        match &self.0 {
            Event::Text(piece) => text.push_str(&piece.xml10_content()),
            Event::CData(piece) => text.push_str(&piece.xml10_content()),
            Event::GeneralRef(entity) => match entity.resolve_char_ref().map_err(damaged)? {
                Some(character) => text.push(character),
                None => text.push_str(
                    resolve_xml_entity(entity).ok_or_else(|| damaged("an unknown XML entity"))?,
                ),
            },
            _ => {}
        }
        Ok(())
    }
}

/// Adds the formula that the XML holds as `stored`, unless it is empty.
pub fn push_formula(info: EntryInfo, stored: &str, batch: &mut EntryBatch) {
    let (text, fault) = formula_text(stored);
    if !text.is_empty() {
        batch.push(EntryInfo { fault: fault.or(info.fault), ..info }, &text);
    }
}

/// A formula with no `=` and no escapes, and whether it is too long to have been read whole.
#[inline(always)]
pub fn formula_text(stored: &str) -> (Cow<'_, str>, Option<Invalid>) {
    // Excel stores no `=`, but several libraries do.
    let text = stored.trim_ascii_start().strip_prefix('=').unwrap_or(stored);
    // A pretty-printer may put a line break in an empty element.
    let text = if text.trim_ascii_start().is_empty() { "" } else { text };
    (unescape(text), (stored.len() > RECORD_LIMIT).then_some(Invalid::TooLong))
}

/// Undoes the workbook's own escapes, such as `_x000D_`. Each stands for a UTF-16 code unit.
#[inline(always)]
pub fn unescape(text: &str) -> Cow<'_, str> {
    let has_none =
        text.is_empty() || memchr(b'_', text.as_bytes()).is_none() || !text.contains("_x");
    if has_none { text.into() } else { replace_escapes(text) }
}

fn replace_escapes(text: &str) -> Cow<'_, str> {
    let mut units = Vec::new();
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        if let Some(unit) = code_unit(rest) {
            units.push(unit);
            rest = &rest[7..];
        } else {
            units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
            rest = &rest[character.len_utf8()..];
        }
    }
    // Half a surrogate pair has no UTF-8, so such a text stays as it is stored.
    String::from_utf16(&units).map_or(text.into(), Cow::Owned)
}

fn code_unit(text: &str) -> Option<u16> {
    let digits = text.get(..7)?.strip_prefix("_x")?.strip_suffix('_')?;
    u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}
