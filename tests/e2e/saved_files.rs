//! Scripts and site files as people save and type them.

use crate::sandbox::{Run, Sandbox};

const SCRIPT: &str = "-- it's; a job\nset hivevar:city=Zürich;\nSELECT '${city}', length('a\nb'); -- the end\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| c as u8).collect()
}

#[test]
fn a_script_gives_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let forms: [Vec<u8>; 6] = [
        utf16(&SCRIPT.replace('\n', "\r\n"), u16::to_le_bytes),
        utf16(SCRIPT, u16::to_be_bytes),
        SCRIPT.replace('\n', "\r").into(),
        SCRIPT.replace(' ', "\u{a0}").into(),
        SCRIPT.replace("); --", ") --").into(),
        SCRIPT.replace("ich;", "ich -- the city\n--or another\n;").into(),
    ];
    for (number, form) in forms.iter().enumerate() {
        sandbox.write("job.hql", form);
        for options in [&["-f", "job.hql"][..], &["-i", "job.hql", "-e", ""], &["-e", "source job.hql"]] {
            let run = Run::of(sandbox.command().arg("-S").args(options));
            assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("Zürich\t3\n", ""), "{number} {options:?}");
        }
        assert_eq!(sandbox.run(&["check", "job.hql"]).stdout, "1 statement in 1 file: 0 errors, 0 warnings\n");
    }
}

#[test]
fn what_changes_a_scripts_meaning_is_named() {
    let sandbox = Sandbox::new();
    let forms = [
        (latin1(SCRIPT), "is not UTF-8"),
        (SCRIPT.replace("ich;", "ich").into(), "No semicolon ends set hivevar:city"),
        (SCRIPT.replace("ich;", "ich； \n/* wide */").into(), "No semicolon ends set hivevar:city"),
    ];
    for (form, words) in forms {
        sandbox.write("job.hql", form);
        for command in ["skep -f job.hql", "skep < job.hql", "skep check job.hql"] {
            let run = sandbox.shell(command);
            assert!(run.stdout.contains(words), "{command}: {run:?}");
        }
    }
}

#[test]
fn a_value_may_hold_dashes_and_queries() {
    let values = ["guard.py --strict", "a--b", "'a -- b'", "with t as (select 1)\nselect 2", "x in (\nselect 1)"];
    let script = values.map(|value| format!("set v={value}; set v;")).concat();
    let run = Sandbox::new().run(&["-e", &script]);
    assert_eq!((run.stdout, run.stderr), (values.map(|value| format!("v={value}\n")).concat(), String::new()));
}

fn site(inside: &str) -> String {
    format!("<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>\n{inside}</configuration>")
}

const CITY: &str = "<property><name>city</name><value>Zürich</value></property>";

#[test]
fn a_site_file_is_read_as_hadoop_reads_it() {
    let sandbox = Sandbox::new();
    sandbox.write("home/more/first.xml", site("<xi:include href='second.xml'/>"));
    sandbox.write("home/more/second.xml", site(CITY));
    let forms: [Vec<u8>; 8] = [
        utf16(&site(CITY), u16::to_le_bytes),
        latin1(&site(&format!("<!-- Genève -->{}", CITY.replace('ü', "&#252;")))),
        site(&CITY.replace("Zür", "\n  <!-- Bern -->Z<![CDATA[ü]]><!-- -->r")).into(),
        site("<property name='city' value='Zürich'/>").into(),
        site(&format!("{CITY}<property><name>city</name><value/></property>")).into(),
        site("<xi:include href='more/first.xml'><xi:fallback><property name='city' value='Bern'/></xi:fallback></xi:include>").into(),
        site(&format!("<xi:include href='absent.xml'><xi:fallback>{CITY}</xi:fallback></xi:include>")).into(),
        format!("<!DOCTYPE configuration [<!ENTITY z 'Zürich'>]>{}", site(&CITY.replace("Zürich", "&z;"))).into(),
    ];
    for (number, form) in forms.iter().enumerate() {
        sandbox.write("home/hive-site.xml", form);
        let run = sandbox.run(&["-e", "set city"]);
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("city=Zürich\n", ""), "{number}");
    }
}

#[test]
fn what_is_amiss_in_a_site_file_is_named() {
    let sandbox = Sandbox::new();
    let is_final = CITY.replace("</value>", "</value><final>true</final>") + &CITY.replace("Zürich", "Bern");
    let forms: [(Vec<u8>, &str, &str); 8] = [
        (site(&is_final).into(), "city=Zürich\n", "hive-site.xml:2 has no effect: city is final already"),
        (site(&CITY.replace("value", "vaule")).into(), "city is undefined\n", "<vaule> is neither <name> nor <value>"),
        (site(&CITY.replace("prop", "Prop")).into(), "city is undefined\n", "<Property> is no <property>"),
        (
            site("<property name='skep.trash.days' value='1,000'/>").into(),
            "city is undefined\n",
            "takes a whole number",
        ),
        (site("<property name='javax.jdo.option.ConnectionURL' value='x'/>").into(), "city is undefined\n", "not here"),
        (latin1(&site(CITY)), "", "city, in line 2, is not UTF-8"),
        (site("<xi:include href='absent.xml'/>").into(), "", "line 2 includes absent.xml, which is no file"),
        (site("<xi:include href='hive-site.xml'/>").into(), "", "XInclude nests deeper than 16"),
    ];
    for (form, printed, words) in forms {
        sandbox.write("home/hive-site.xml", form);
        let run = sandbox.run(&["-e", "set city"]);
        assert!(run.stdout == printed && run.stderr.contains(words), "{run:?}");
    }
}
