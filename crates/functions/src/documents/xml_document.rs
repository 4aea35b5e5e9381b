//! Reads XML into the tree that Hive's XPath sees.

use std::borrow::Cow;

use skep_base::{Error, Result};
use sxd_document::Package;
use sxd_document::dom::{Element, Root};

/// XPath's evaluator recurses once for each level, and the parser looks up through all of them for each element.
const MAX_DEPTH: usize = 500;
/// The parser compares each attribute with all before it.
const MAX_ATTRIBUTES: usize = 1000;

pub(super) fn parse(xml: &str) -> Result<Package> {
    check_limits(xml)?;
    let package = sxd_document::parser::parse(&normalized(xml))
        .map_err(|why| Error::execution(format!("invalid XML '{xml:.200}': {why}")))?;
    simplify(package.as_document().root());
    Ok(package)
}

/// Does what the parser leaves undone: XML has one kind of line end, and a DOCTYPE needs no declaration before it.
fn normalized(xml: &str) -> Cow<'_, str> {
    match xml.trim_start() {
        rest if rest.starts_with("<!DOCTYPE") => format!("<?xml version='1.0'?>{}", rest.replace("\r\n", "\n")).into(),
        _ if xml.contains('\r') => xml.replace("\r\n", "\n").into(),
        _ => xml.into(),
    }
}

/// In one pass, since the parser would take long to get through what is refused.
fn check_limits(mut xml: &str) -> Result<()> {
    const PASSED_OVER: [(&str, &str); 4] = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>"), ("!", ">")];
    let mut depth = 0usize;
    while let Some((_, tag)) = xml.split_once('<') {
        xml = tag;
        if let Some((rest, end)) = PASSED_OVER.iter().find_map(|(start, end)| Some((tag.strip_prefix(start)?, end))) {
            xml = rest.split_once(end).map_or("", |(_, rest)| rest);
        } else if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else {
            let (attributes, is_empty) = read_tag(tag);
            depth += usize::from(!is_empty);
            if depth > MAX_DEPTH {
                return Err(Error::execution(format!("the XML is nested more than {MAX_DEPTH} levels deep")));
            }
            if attributes > MAX_ATTRIBUTES {
                return Err(Error::execution(format!("an XML element has more than {MAX_ATTRIBUTES} attributes")));
            }
        }
    }
    Ok(())
}

/// The number of attributes of the tag that starts `text`, and whether it ends with `/>`. Values hold no `<`.
fn read_tag(text: &str) -> (usize, bool) {
    let (mut attributes, mut quote, mut previous) = (0, None, b' ');
    for byte in text.bytes().take_while(|&byte| byte != b'<') {
        match (byte, quote) {
            (b'>', None) => return (attributes, previous == b'/'),
            (b'"' | b'\'', None) => (attributes, quote) = (attributes + 1, Some(byte)),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
        previous = byte;
    }
    (attributes, false)
}

fn simplify(root: Root) {
    let mut elements: Vec<_> = root.children().iter().filter_map(|child| child.element()).collect();
    while let Some(element) = elements.pop() {
        drop_namespaces(element);
        join_texts(element);
        elements.extend(element.children().iter().filter_map(|child| child.element()));
    }
}

fn drop_namespaces(element: Element) {
    element.set_name(element.name().local_part());
    for attribute in element.attributes() {
        let name = attribute.name();
        if name.namespace_uri().is_some() && element.attribute(name.local_part()).is_none() {
            element.remove_attribute(name);
            let plain = element.set_attribute_value(name.local_part(), attribute.value());
            plain.set_preferred_prefix(attribute.preferred_prefix());
        }
    }
}

/// The parser makes a text node of each entity and CDATA section, where XPath sees one for the whole run.
fn join_texts(element: Element) {
    let children = element.children();
    let runs = || children.chunk_by(|a, b| a.text().is_some() && b.text().is_some());
    if runs().count() == children.len() {
        return;
    }
    for run in runs() {
        if let Some(first) = run[0].text() {
            first.set_text(&run.iter().filter_map(|child| Some(child.text()?.text())).collect::<String>());
        }
    }
    element.replace_children(runs().map(|run| run[0]));
}
