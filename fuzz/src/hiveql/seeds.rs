//! Every statement of the script tests, after the definitions that it needs, and every function's examples.

use std::path::Path;

use skep_syntax::ast::{Ddl, Statement};

pub fn seeds() -> Vec<Vec<u8>> {
    let scripts = crate::contents(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/scripts"));
    let statements = scripts.flat_map(|script| stand_alone(&without_output(&String::from_utf8_lossy(&script))));
    let helps = skep_functions::families().into_iter().flat_map(|(_, helps)| helps);
    let examples = helps.flat_map(|help| help.examples).map(|example| example.query);
    statements.chain(examples).map(String::into_bytes).collect()
}

fn without_output(script: &str) -> String {
    let cases = script.split("\n\n");
    cases.map(|case| case.split("\n----").next().unwrap_or_default()).collect::<Vec<_>>().join("\n")
}

fn stand_alone(script: &str) -> Vec<String> {
    let (mut definitions, mut seeds) = (Vec::<(String, &str)>::new(), Vec::new());
    for text in skep_syntax::split_script(script).map(|piece| piece.text) {
        let Ok(statement) = skep_syntax::parse_statement(text) else { continue };
        let mut seed = text.to_owned();
        for (name, definition) in definitions.iter().rev() {
            if seed.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == name) {
                seed = format!("{definition};\n{seed}");
            }
        }
        seeds.push(seed);
        if let Some(name) = defined_name(&statement) {
            definitions.retain(|(known, _)| *known != name);
            definitions.push((name, text));
        }
    }
    seeds
}

fn defined_name(statement: &Statement) -> Option<String> {
    let Statement::Ddl(ddl) = statement else { return None };
    match &**ddl {
        Ddl::CreateTable(create) => Some(create.name.name.name.clone()),
        Ddl::CreateView(create) => Some(create.name.name.name.clone()),
        _ => None,
    }
}
