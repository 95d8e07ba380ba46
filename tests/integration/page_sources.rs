//! The page repeats two of the engine's tables: its form has a field for each option, and it uploads each host's settings.
//!
//! The app serves the page as static files, so these tests write both into its sources, and nothing does at run time.

use linktally_engine::read::{Control, FormField, OPTIONS, OptionRow, settings_files};

use crate::support::project;

const START: &str = "  <!-- These fields come from the table of options. `INSTA_UPDATE=always tests/run page_sources` writes them. -->\n";
const END: &str = "  <!-- The fields from the table of options end here. -->\n";

fn markup(option: &OptionRow, FormField { label, hint, control }: &FormField) -> String {
    let key = option.key();
    let remembered = if option.remembered.is_some() { format!(r#" data-remembered="{label}""#) } else { String::new() };
    let names = format!(r#"id="{key}" name="{key}"{remembered}"#);
    let input = |attributes: &str| {
        vec![
            format!(r#"<input {names} {attributes} aria-describedby="{key}-error">"#),
            format!(r#"<p id="{key}-error" class="fault" role="alert"></p>"#),
        ]
    };
    let lines = match control {
        Control::Checkbox => {
            return format!(
                "  <label class=\"check\"><input {names} type=\"checkbox\" value=\"yes\"> {label}</label>\n"
            );
        }
        Control::Date => input(r#"type="date""#),
        Control::Text(example) | Control::FoldedText(example) => {
            input(&format!(r#"placeholder="{example}" autocapitalize="off" spellcheck="false""#))
        }
        Control::Menu(choices) => {
            let choices = choices.iter().map(|(value, label)| format!(r#"  <option value="{value}">{label}</option>"#));
            [format!("<select {names}>")].into_iter().chain(choices).chain(["</select>".to_owned()]).collect()
        }
    };
    let hint = if hint.is_empty() { String::new() } else { format!(" <small>{hint}</small>") };
    format!(
        "    <div>\n      <label for=\"{key}\">{label}{hint}</label>\n      {}\n    </div>\n",
        lines.join("\n      ")
    )
}

fn all_fields() -> String {
    let (mut shown, mut folded, mut checkboxes) = (String::new(), String::new(), String::new());
    for option in OPTIONS {
        let Some(field) = &option.field else { continue };
        let group = match field.control {
            Control::Text(_) | Control::Date | Control::Menu(_) => &mut shown,
            Control::FoldedText(_) => &mut folded,
            Control::Checkbox => &mut checkboxes,
        };
        group.push_str(&markup(option, field));
    }
    let grid = |fields: String| format!("  <div class=\"options\">\n{fields}  </div>\n");
    let summary = "<summary>Sections, known problems and questions</summary>";
    format!("{}  <details>\n  {summary}\n{}  </details>\n{checkboxes}", grid(shown), grid(folded))
}

/// Checks that a file has `content` between two marks, or writes it there if asked to.
fn assert_is_written(file: &str, start: &str, content: &str, end: &str) {
    let path = project(file);
    let source = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (above, rest) = source.split_once(start).unwrap();
    let (written, below) = rest.split_once(end).unwrap();
    if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        std::fs::write(&path, [above, start, content, end, below].concat()).unwrap();
    } else {
        assert!(written == content, "{file} is out of date. Run `INSTA_UPDATE=always tests/run page_sources`.");
    }
}

#[test]
fn the_form_has_the_fields_of_the_table_of_options() {
    assert_is_written("src/web/page/index.html", START, &all_fields(), END);
}

#[test]
fn the_page_uploads_the_settings_of_every_host() {
    let names: String = settings_files().map(|name| format!("  \"{name}\",\n")).collect();
    assert_is_written("src/web/page/folders.js", "const HOST_SETTINGS = [\n", &names, "];\n");
}
