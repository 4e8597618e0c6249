//! What the page's worker calls. It hands over files and text, and the library decides the rest.

mod chosen;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use agent_receipt::{FLAGS, File, Flag, Format, Options, Progress, Report};
use serde_json::json;
use wasm_bindgen::prelude::*;

use self::chosen::Refusal;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = showProgress)]
    fn show_progress(fraction: f64);
}

/// The flags of `verify`, less those that need a repository.
fn flags() -> impl Iterator<Item = &'static Flag> {
    let needs_repo = |flag: &Flag| matches!(flag.name, "--repo" | "--range");
    FLAGS.iter().filter(move |flag| flag.commands.contains(&"verify") && !needs_repo(flag))
}

/// The flags that the page takes, as JSON.
#[wasm_bindgen]
pub fn fields() -> String {
    let field = |flag: &Flag| {
        json!({
            "name": flag.name,
            "takes": flag.value_name,
            "help": flag.help.trim(),
            "repeats": flag.repeats,
            "family": flag.family,
        })
    };
    serde_json::Value::from_iter(flags().map(field)).to_string()
}

/// What the user chose and typed.
#[wasm_bindgen]
#[derive(Default)]
pub struct Request {
    receipts: Vec<File>,
    /// By flag.
    files: BTreeMap<String, Vec<File>>,
    texts: BTreeMap<String, Vec<String>>,
}

#[wasm_bindgen]
impl Request {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// A file to verify, or one for a flag. Its path starts with the folder that was chosen, if any.
    #[wasm_bindgen(js_name = addFile)]
    pub fn add_file(&mut self, flag: Option<String>, path: String, bytes: Vec<u8>) {
        let files = match flag {
            Some(flag) => self.files.entry(flag).or_default(),
            None => &mut self.receipts,
        };
        files.push(File::new(path, bytes));
    }

    #[wasm_bindgen(js_name = addText)]
    pub fn add_text(&mut self, flag: String, text: String) {
        self.texts.entry(flag).or_default().push(text);
    }

    /// Throws only where the choice of files is unclear. Anything else is in the report.
    pub fn verify(mut self) -> Result<Verdict, String> {
        let names = Vec::from_iter(self.receipts.iter().map(|file| file.name().to_owned()));
        let report = match self.options() {
            Ok(options) => agent_receipt::verify(&[chosen::input(self.receipts)], &options),
            Err(Refusal::Finding(error)) => Report::unstarted("verify", error),
            Err(Refusal::Unclear(message)) => return Err(message),
        };
        Ok(Verdict { caveats: chosen::caveats(&names, &report), report })
    }

    fn options(&mut self) -> Result<Options, Refusal> {
        let mut options = Options::default();
        options.digests = true;
        options.progress = Arc::new(Progress::watched_by(show_progress));
        for flag in flags() {
            let texts = self.texts.remove(flag.name).unwrap_or_default();
            let files = self.files.remove(flag.name).unwrap_or_default();
            match flag.name {
                _ if files.is_empty() => {}
                "--policy" => options.policy = Some(chosen::policy(files)?),
                "--values" => options.values.push(chosen::input(files)),
                _ if files.len() > 1 && !flag.repeats => return Err(only_once(flag)),
                _ => files.into_iter().try_for_each(|file| options.set_file(flag, file))?,
            }
            if texts.len() > 1 && !flag.repeats {
                return Err(only_once(flag));
            }
            texts.iter().try_for_each(|text| options.set(flag, text.as_ref()))?;
        }
        match self.files.keys().chain(self.texts.keys()).next() {
            Some(flag) => Err(Refusal::Unclear(format!("This page does not take {flag}."))),
            None => Ok(options),
        }
    }
}

fn only_once(flag: &Flag) -> Refusal {
    Refusal::Unclear(format!("{} takes one value, and was given several.", flag.name))
}

#[wasm_bindgen]
pub struct Verdict {
    report: Report,
    caveats: Vec<String>,
}

#[wasm_bindgen]
impl Verdict {
    /// `pass`, `fail` or `error`.
    pub fn outcome(&self) -> String {
        self.report.outcome().name().to_owned()
    }

    /// The text report's first paragraph, whose later lines say how far a pass goes, and the caveats.
    pub fn headline(&self) -> Result<Vec<String>, JsError> {
        let text = String::from_utf8(written(&self.report, Format::Text)?)?;
        let paragraph = text.trim().lines().take_while(|line| !line.is_empty()).map(str::to_owned);
        Ok(paragraph.chain(self.caveats.clone()).collect())
    }

    /// The report that `--report` saves under this name. All but JSON note the caveats.
    pub fn report(&self, name: &str) -> Result<Vec<u8>, JsError> {
        let format = Format::of_file(Path::new(name)).ok_or(JsError::new("no such report"))?;
        let mut report = Cow::Borrowed(&self.report);
        for caveat in self.caveats.iter().filter(|_| format != Format::Json) {
            report.to_mut().add_note(caveat.clone());
        }
        Ok(written(&report, format)?)
    }
}

fn written(report: &Report, format: Format) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    report.write(format, &mut bytes).map(|()| bytes)
}
