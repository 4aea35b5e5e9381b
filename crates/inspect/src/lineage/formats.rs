//! A graph as text, as Graphviz's DOT, and as a web page.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use super::{Graph, Target};
use crate::xml::escape;

impl Graph {
    /// Each table that is written, with its inputs, and the sources of its columns.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (name, node) in self.tables.iter().filter(|(_, node)| !node.inputs.is_empty()) {
            let lines = if node.written_at.is_empty() { "in the metastore".to_owned() } else { list(&node.written_at) };
            let _ = writeln!(text, "{name} <- {}  ({lines})", list(&node.inputs));
            let fed: Vec<_> = node.columns.iter().filter(|column| !column.sources().is_empty()).collect();
            let width = fed.iter().map(|column| column.name.chars().count()).max().unwrap_or_default();
            for column in fed {
                let _ = writeln!(text, "  {:width$} <- {}", column.name, list(column.sources()));
            }
        }
        text
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    /// A dashed edge is from a table that decides which rows are written, and gives no value.
    pub fn dot(&self) -> String {
        let mut dot = "digraph lineage {\n  rankdir=LR\n  node [shape=plain fontname=sans]\n".to_owned();
        let names: Vec<&String> = self.tables.keys().collect();
        let port = |Target { table, column }: &Target| {
            let number = names.binary_search(&table).ok()?;
            let position = self.tables[table].columns.iter().position(|it| Some(&it.name) == column.as_ref());
            Some(position.map_or(format!("t{number}:head"), |position| format!("t{number}:c{position}")))
        };
        for (number, (name, node)) in self.tables.iter().enumerate() {
            let _ = write!(dot, "  t{number} [label=<<table border=\"0\" cellborder=\"1\" cellspacing=\"0\">");
            let _ = write!(dot, "<tr><td port=\"head\" bgcolor=\"#e8ecf4\"><b>{}</b></td></tr>", escape(name));
            for (position, column) in node.columns.iter().enumerate() {
                let _ = write!(dot, "<tr><td port=\"c{position}\" align=\"left\">{}</td></tr>", escape(&column.name));
            }
            dot += "</table>>]\n";
            let mut unlinked: BTreeSet<&String> = node.inputs.iter().collect();
            for (position, column) in node.columns.iter().enumerate() {
                for source in column.sources() {
                    unlinked.remove(&source.table);
                    dot.extend(port(source).map(|from| format!("  {from} -> t{number}:c{position}\n")));
                }
            }
            let heads = unlinked.into_iter().filter_map(|table| port(&Target { table: table.clone(), column: None }));
            dot.extend(heads.map(|from| format!("  {from} -> t{number}:head [style=dashed]\n")));
        }
        dot + "}\n"
    }

    /// One file, which asks the network for nothing.
    pub fn html(&self) -> String {
        // Without `<`, no name can end the element that holds the data.
        let data = serde_json::to_string(self).unwrap_or_default().replace('<', "\\u003c");
        format!(
            include_str!("page/page.html"),
            style = include_str!("page/style.css"),
            data = data,
            layout = include_str!("page/layout.js"),
            view = include_str!("page/view.js"),
        )
    }
}

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
