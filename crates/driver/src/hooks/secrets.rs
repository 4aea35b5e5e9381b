//! What must not reach a log or a catalog.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use regex::{Regex, RegexBuilder};
use skep_base::Settings;
use skep_catalog::Properties;
use skep_syntax::lexer::{Lexer, TokenKind};

use crate::config::{SHORTEST_SECRET, is_secret};
use crate::{Config, Session};

const HIDDEN: &str = "***";

/// The password of a URL, before its host or among its parameters.
static IN_URL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?i-u:(://[a-z0-9._%+-]*:))[^/@ '"]+(@)|(?i-u:([?&;](?:password|pwd|token|sig)=))[^&; '"]+"#;
    Regex::new(pattern).expect("the pattern is valid")
});

impl Session {
    /// HiveQL or a location, as a hook would get it.
    pub fn without_secrets(&self, text: &str) -> String {
        Secrets::of(text, self.config()).hide(text)
    }
}

#[derive(Clone)]
pub(super) struct Secrets {
    /// The longest first, since one may hold another.
    values: BTreeSet<(Reverse<usize>, String)>,
    /// Finds all of the values in one pass.
    finder: OnceLock<Regex>,
    settings: Settings,
}

impl Secrets {
    /// The values of secret settings and variables, and those that the statement spells out.
    pub fn of(statement: &str, config: &Config) -> Self {
        let mut secrets =
            Self { values: BTreeSet::new(), finder: OnceLock::new(), settings: config.settings().clone() };
        config.secrets().for_each(|value| secrets.add(value));
        secrets.find_in(statement);
        secrets
    }

    /// Finds the values of properties with secret names, and the keys of ciphers.
    pub fn find_in(&mut self, sql: &str) {
        let (mut before, mut depth, mut cipher) = (["", ""], 0_usize, None);
        for token in Lexer::new(sql).filter(|token| token.kind != TokenKind::Comment) {
            let text = &sql[token.span.range()];
            match text {
                "(" => {
                    depth += 1;
                    if ["aes_encrypt", "aes_decrypt"].iter().any(|name| before[1].eq_ignore_ascii_case(name)) {
                        cipher = cipher.or(Some((depth, false)));
                    }
                }
                "," => cipher = cipher.map(|(level, at_key)| (level, at_key || level == depth)),
                ")" => {
                    cipher = cipher.filter(|(level, _)| *level != depth);
                    depth = depth.saturating_sub(1);
                }
                _ if token.kind == TokenKind::String => {
                    let is_value = before[1] == "=" && is_secret(before[0].trim_matches(['\'', '"']), &self.settings);
                    if is_value || matches!(cipher, Some((_, true))) {
                        self.add_literal(text);
                    }
                    self.add_respelt(text);
                }
                _ => {}
            }
            before = [before[1], text];
        }
    }

    /// A short value is known only by its quotes.
    fn add_literal(&mut self, literal: &str) {
        match &literal[1..literal.len() - 1] {
            "" => {}
            value if value.len() >= SHORTEST_SECRET => self.add(value.to_owned()),
            value => [format!("'{value}'"), literal.to_owned()].into_iter().for_each(|quoted| self.add(quoted)),
        }
    }

    /// Lineage and errors have the value of a literal, which may not be spelt as the secret in it was.
    fn add_respelt(&mut self, literal: &str) {
        let may_differ = literal[1..literal.len() - 1].contains(['\\', '\'', '"']);
        if may_differ
            && self.values.iter().any(|(_, secret)| literal.contains(secret))
            && let Ok(parsed) = skep_syntax::parse_expr(literal)
        {
            self.add_literal(&parsed.to_string());
            parsed.literal_text().into_iter().filter(|it| it.len() >= SHORTEST_SECRET).for_each(|it| self.add(it));
        }
    }

    fn add(&mut self, value: String) {
        if self.values.insert((Reverse(value.len()), value)) {
            self.finder.take();
        }
    }

    fn finder(&self) -> &Regex {
        self.finder.get_or_init(|| {
            let values = Vec::from_iter(self.values.iter().map(|(_, value)| regex::escape(value)));
            RegexBuilder::new(&values.join("|")).size_limit(usize::MAX).build().expect("the values are escaped")
        })
    }

    pub fn hide(&self, text: &str) -> String {
        let text = if self.values.is_empty() { text.into() } else { self.finder().replace_all(text, HIDDEN) };
        if text.contains("://") {
            IN_URL.replace_all(&text, format!("${{1}}${{3}}{HIDDEN}${{2}}")).into()
        } else {
            text.into()
        }
    }

    pub fn hide_in(&self, properties: &Properties) -> Properties {
        let shown =
            |key: &str, value: &str| if is_secret(key, &self.settings) { HIDDEN.into() } else { self.hide(value) };
        properties.iter().map(|(key, value)| (key.clone(), shown(key, value))).collect()
    }
}
