//! Rows between bars, under a header.

use skep_base::{Error, Result, Span};
use unicode_width::UnicodeWidthStr;

/// `None` is NULL.
pub type Row = Vec<Option<String>>;

pub struct Table {
    pub header: Vec<(String, Span)>,
    /// With the place of each cell.
    pub rows: Vec<Vec<(Option<String>, Span)>>,
}

impl Table {
    /// `lines` are those of `text` that start with a bar.
    pub fn parse(text: &str, lines: &[Span]) -> Result<Self> {
        let lines = lines.iter().enumerate().filter(|(number, line)| *number != 1 || !is_rule(&text[line.range()]));
        let mut rows = lines.map(|(_, line)| Ok((cells(text, *line)?, *line))).collect::<Result<Vec<_>>>()?.into_iter();
        let header = rows.next().map(|(cells, _)| cells).unwrap_or_default();
        let row = |(cells, line): (Vec<_>, Span)| match cells.len() == header.len() {
            true => Ok(cells),
            false => {
                Err(Error::parse(format_args!("The row has {} cells, and its header {}", cells.len(), header.len()))
                    .at(line)
                    .note("a cell that holds a bar goes in double quotes"))
            }
        };
        let rows = rows.map(row).collect::<Result<_>>()?;
        let name = |(name, span): (Option<String>, _)| (name.as_deref().unwrap_or("null").to_lowercase(), span);
        Ok(Self { header: header.into_iter().map(name).collect(), rows })
    }

    pub fn values(&self) -> Vec<Row> {
        self.rows.iter().map(|row| row.iter().map(|(value, _)| value.clone()).collect()).collect()
    }
}

/// Markdown has such a line below the header.
fn is_rule(text: &str) -> bool {
    text.contains("--") && text.chars().all(|c| "|-: ".contains(c))
}

/// The last bar may be left out.
fn cells(text: &str, line: Span) -> Result<Vec<(Option<String>, Span)>> {
    let (mut cells, mut rest) = (Vec::new(), text[line.range()].trim());
    let end = line.start as usize + text[line.range()].trim_end().len();
    while let Some(after_bar) = rest.strip_prefix('|').map(str::trim_start).filter(|after| !after.is_empty()) {
        let start = end - after_bar.len();
        let (value, length) = if after_bar.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(after_bar).into_iter::<String>();
            match strings.next() {
                Some(Ok(value)) => (Some(value), strings.byte_offset()),
                _ => return Err(Error::parse("This is no string as JSON writes them").at(Span::new(start, end))),
            }
        } else {
            let value = after_bar.split('|').next().unwrap_or_default().trim_end();
            ((value != "NULL").then(|| value.to_owned()), value.len())
        };
        cells.push((value, Span::new(start, start + length)));
        rest = after_bar[length..].trim_start();
    }
    match rest {
        "" | "|" => Ok(cells),
        _ => Err(Error::parse("A bar must follow the closing quote").at(Span::new(end - rest.len(), end))),
    }
}

/// The header's line and each row's, with their bars below one another.
pub fn lines(header: &[String], rows: &[&Row]) -> Vec<String> {
    let header = header.iter().map(|name| spell(Some(name))).collect();
    let rows = rows.iter().map(|row| row.iter().map(|cell| spell(cell.as_deref())).collect());
    let all: Vec<Vec<String>> = std::iter::once(header).chain(rows).collect();
    let width = |column: usize| all.iter().map(|row| row[column].width()).max().unwrap_or_default();
    let widths: Vec<usize> = (0..all[0].len()).map(width).collect();
    let cell = |(cell, width): (&String, &usize)| format!("| {cell}{} ", " ".repeat(width - cell.width()));
    all.iter().map(|row| row.iter().zip(&widths).map(cell).collect::<String>() + "|").collect()
}

fn spell(value: Option<&str>) -> String {
    let Some(text) = value else { return "NULL".to_owned() };
    let is_plain = !text.is_empty()
        && text != "NULL"
        && text == text.trim()
        && !text.starts_with('"')
        && !is_rule(text)
        && !text.contains(|c: char| c == '|' || c.is_control());
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_rows_are_read_back() {
        let pieces = ["|", "\"", " ", "\n", "\t", "\\", "-", "--", ":", "NULL", "a", "漢", "\u{a0}"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let mut cell =
                || random.bool().then(|| (0..random.usize(..4)).map(|_| pieces[random.usize(..13)]).collect());
            let rows = [vec![cell(), cell()], vec![cell(), cell()]];
            let (mut text, mut spans) = (String::new(), Vec::new());
            for line in lines(&["a".into(), "b".into()], &rows.each_ref()) {
                spans.push(Span::new(text.len(), text.len() + line.len()));
                text += &(line + "\n");
            }
            assert_eq!(Table::parse(&text, &spans).unwrap().values(), rows, "{text}");
        }
    }
}
