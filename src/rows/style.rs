//! Beeline's options for how results look, from the command line or from `!set`.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Table,
    Vertical,
    /// Without a separator of its own, it takes [`Style::delimiter`].
    Separated(Option<char>),
    /// The older `csv` and `tsv`, with each value in single quotes.
    Quoted(&'static str),
    Json,
    JsonLines,
}

const FORMATS: [(&str, Format); 9] = [
    ("table", Format::Table),
    ("vertical", Format::Vertical),
    ("csv2", Format::Separated(Some(','))),
    ("tsv2", Format::Separated(Some('\t'))),
    ("dsv", Format::Separated(None)),
    ("csv", Format::Quoted("','")),
    ("tsv", Format::Quoted("'\t'")),
    ("json", Format::Json),
    ("jsonfile", Format::JsonLines),
];

/// They tune beeline's buffers, its terminal and its JDBC driver, and scripts pass them out of habit.
#[rustfmt::skip]
const WITHOUT_EFFECT: &[&str] = &[
    "autocommit", "autosave", "color", "fastconnect", "headerinterval", "historyfile", "incremental",
    "incrementalbufferrows", "isolation", "maxcolumnwidth", "maxheight", "maxhistoryrows", "maxwidth", "report",
    "showelapsedtime", "shownestederrs", "showwarnings", "truncatetable",
];

#[derive(Clone, Copy)]
pub struct Style {
    /// `None` is Hive's classic output.
    pub format: Option<Format>,
    /// `None` leaves it to the format.
    pub header: Option<bool>,
    pub delimiter: char,
    pub null_is_empty: bool,
    pub escapes_breaks: bool,
    pub quotes: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { format: None, header: None, delimiter: '|', null_is_empty: false, escapes_breaks: false, quotes: true }
    }
}

impl Style {
    /// Gives `None` if there is no such option. Names are the same in any letter case.
    pub fn set(&mut self, name: &str, value: &str) -> Option<Result<(), String>> {
        Some(match name.to_lowercase().as_str() {
            "outputformat" => format(value).map(|format| self.format = Some(format)),
            "showheader" => switch(name, value).map(|on| self.header = Some(on)),
            "nullemptystring" => switch(name, value).map(|on| self.null_is_empty = on),
            "escapecrlf" => switch(name, value).map(|on| self.escapes_breaks = on),
            "quote" => switch(name, value).map(|on| self.quotes = on),
            "delimiterfordsv" => {
                value.parse().map(|one| self.delimiter = one).map_err(|_| format!("{name} takes one character"))
            }
            name if WITHOUT_EFFECT.contains(&name) => Ok(()),
            _ => return None,
        })
    }
}

fn format(name: &str) -> Result<Format, String> {
    let found = FORMATS.iter().find(|format| format.0.eq_ignore_ascii_case(name)).map(|format| format.1);
    let names = FORMATS.map(|format| format.0).join(", ");
    found.ok_or_else(|| format!("Unknown output format \"{name}\". Possible values: {names}"))
}

pub fn switch(name: &str, value: &str) -> Result<bool, String> {
    match value.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(format!("{name} takes true or false, not '{value}'")),
    }
}
