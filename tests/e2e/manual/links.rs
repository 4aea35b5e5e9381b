//! Each link from a page to a file of the project leads to that file, and to a heading in it.

use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[test]
fn links_lead_somewhere() {
    let mut broken = Vec::new();
    for page in super::pages() {
        let links = links_of(&std::fs::read_to_string(&page).unwrap());
        assert!(!page.ends_with("README.md") || !links.is_empty());
        let lost = links.into_iter().filter(|link| !link.contains("://") && !leads_somewhere(&page, link));
        broken.extend(lost.map(|link| format!("{}: {link}", page.display())));
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name("").join(file) };
    let has_heading = || anchors_of(&std::fs::read_to_string(&target).unwrap()).iter().any(|known| known == anchor);
    target.exists() && (anchor.is_empty() || has_heading())
}

fn links_of(page: &str) -> Vec<String> {
    let links = Parser::new_ext(page, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    });
    links.collect()
}

/// As GitHub makes them of the headings: in lower case, without punctuation, with hyphens for spaces.
fn anchors_of(page: &str) -> Vec<String> {
    let (mut anchors, mut text) = (Vec::new(), String::new());
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::End(TagEnd::Heading(_)) => {
                text.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                anchors.push(text.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}
