//! Hadoop's and Hive's XML configuration files.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use roxmltree::{Document, Node, ParsingOptions};
use skep_base::{Error, Result};

/// How deep XInclude may nest, which stops a file that includes itself.
const MAX_INCLUDE_DEPTH: usize = 16;

/// What a `<property>` may hold.
const PARTS: [&str; 6] = ["name", "value", "final", "description", "source", "tag"];

/// The keys and values of the files so far. A later file wins, unless an earlier one has called the key final.
#[derive(Default)]
pub(super) struct Site {
    pub properties: BTreeMap<String, String>,
    /// About what Hadoop would pass over, and so skep does too.
    pub warnings: Vec<String>,
    finals: BTreeSet<String>,
    depth: usize,
}

impl Site {
    /// Returns whether there is such a file.
    pub fn read(&mut self, path: &Path) -> Result<bool> {
        let read = match std::fs::read(path) {
            Ok(bytes) => self.document(&encoding_rs::UTF_8.decode(&bytes).0, path),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(false),
            Err(error) => Err(error.into()),
        };
        read.map(|()| true).map_err(|error| error.context(format_args!("Cannot read {}", path.display())))
    }

    fn document(&mut self, xml: &str, path: &Path) -> Result<()> {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        self.children(Document::parse_with_options(xml, options).map_err(Error::execution)?.root(), path)
    }

    fn children(&mut self, parent: Node, path: &Path) -> Result<()> {
        for node in parent.children().filter(Node::is_element) {
            match node.tag_name().name() {
                "property" => self.property(node, path)?,
                "include" => self.include(node, path)?,
                tag if child(node, "name").is_some() => {
                    self.pass_over(node, path, &format!("<{tag}> is no <property>"))
                }
                _ => self.children(node, path)?,
            }
        }
        Ok(())
    }

    fn include(&mut self, node: Node, path: &Path) -> Result<()> {
        if self.depth == MAX_INCLUDE_DEPTH {
            return Err(Error::execution(format_args!("XInclude nests deeper than {MAX_INCLUDE_DEPTH} files")));
        }
        let href = node.attribute("href").unwrap_or_default();
        self.depth += 1;
        let is_there = self.read(&path.with_file_name("").join(href.strip_prefix("file:").unwrap_or(href)))?;
        self.depth -= 1;
        match child(node, "fallback") {
            _ if is_there => Ok(()),
            Some(fallback) => self.children(fallback, path),
            None => Err(Error::execution(format_args!("line {} includes {href}, which is no file", line(node)))),
        }
    }

    fn property(&mut self, node: Node, path: &Path) -> Result<()> {
        let (Some(key), Some(value)) = (part(node, "name"), part(node, "value")) else {
            let mut tags = node.children().filter(Node::is_element).map(|child| child.tag_name().name());
            if let Some(tag) = tags.find(|tag| !PARTS.contains(tag)) {
                self.pass_over(node, path, &format!("<{tag}> is neither <name> nor <value>"));
            }
            return Ok(());
        };
        if [&key, &value].iter().any(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(Error::execution(format_args!("{key}, in line {}, is not UTF-8", line(node))));
        }
        if !self.finals.contains(&key) {
            self.finals.extend(part(node, "final").filter(|flag| flag == "true").map(|_| key.clone()));
            self.properties.insert(key, value);
        } else if self.properties[&key] != value {
            self.pass_over(node, path, &format!("{key} is final already"));
        }
        Ok(())
    }

    fn pass_over(&mut self, node: Node, path: &Path, reason: &str) {
        self.warnings.push(format!("{}:{} has no effect: {reason}", path.display(), line(node)));
    }
}

fn child<'a, 'i>(node: Node<'a, 'i>, tag: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|child| child.tag_name().name() == tag)
}

/// A property's part, written as an element or as an attribute. As in Hadoop, an empty one counts for none.
fn part(property: Node, name: &str) -> Option<String> {
    let text: String = match child(property, name) {
        Some(element) => element.children().filter(Node::is_text).filter_map(|text| text.text()).collect(),
        None => property.attribute(name)?.to_owned(),
    };
    (!text.is_empty()).then(|| text.trim().to_owned())
}

fn line(node: Node) -> u32 {
    node.document().text_pos_at(node.range().start).row
}
