//! The HiveQL inside shell scripts.

mod call;
mod evaluate;
mod parse;

use std::sync::Arc;

use skep_base::Result;
use skep_driver::Config;

use crate::SourceFile;
use crate::survey::Step;

/// How a value starts that only a run of the shell could tell. To Hive it is an unset variable.
pub const UNKNOWN: &str = "${shell:";

/// What each call of Hive in the script asks of it. Hive's variables in `config` stand for the shell's unknown ones.
pub fn calls(script: &Arc<SourceFile>, config: &Config) -> Result<Vec<Vec<Step>>> {
    let given = |name: &str| {
        let reference = format!("${{hivevar:{name}}}");
        config.substitute(&reference).ok().filter(|value| *value != reference).map(String::from)
    };
    evaluate::Shell::new(vec![script.clone()], &given).calls(&parse::parse(&script.text)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_gives_places_within_it() {
        let pieces: Vec<&str> =
            "hive -e ~hive ~ ~\n~\"~'~`~$(~$((~)~(~${~}~{ ~$a~a=~a+=~<<E\n~E\n~<<<~\\~|~;~#~é~f()~f ~\
                                 for a in b c~do ~done~if ~fi~cat ~echo ~:-~>~$@~$'~sh ~--hivevar=~-u ~read "
                .split('~')
                .collect();
        let calls = |script: &str| evaluate::Shell::new(Vec::new(), &|_| None).calls(&parse::parse(script)?);
        let (mut random, mut found) = (fastrand::Rng::with_seed(7), 0);
        for _ in 0..20_000 {
            let script: String = (0..random.usize(1..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let origin = |step| if let Step::Statements(text) = step { Some(text.origin(None)) } else { None };
            let spans = match calls(&script) {
                Ok(calls) => calls.into_iter().flatten().filter_map(origin).inspect(|_| found += 1).collect(),
                Err(error) => vec![error.span().unwrap()],
            };
            assert!(spans.iter().all(|span| script.get(span.range()).is_some()), "{script}");
        }
        assert!(found > 100, "{found}");
    }
}
