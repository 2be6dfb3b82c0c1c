//! Compiles every module under `lib/` into one image, which the crate embeds.

use kikori_core::{Options, optimise, rule_warnings};
use kikori_diagnostic::{Diagnostic, Sources};
use kikori_types::{Frontend, Origin};
use std::{collections::BTreeMap, env, error::Error, fs, path::Path, process::ExitCode};
use walkdir::WalkDir;

/// Each module's file name and text, by the module's name.
type Modules = BTreeMap<String, (String, String)>;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    println!("cargo::rerun-if-changed=lib");
    let mut sources = Sources::default();
    match compile(&read_modules()?, &mut sources) {
        Ok(library) => {
            let image = Path::new(&env::var("OUT_DIR")?).join("library.postcard");
            fs::write(image, postcard::to_stdvec(&library)?)?;
            Ok(ExitCode::SUCCESS)
        }
        Err(errors) => {
            errors.iter().for_each(|error| eprintln!("{}", error.render(&sources)));
            Ok(ExitCode::FAILURE)
        }
    }
}

fn read_modules() -> Result<Modules, Box<dyn Error>> {
    let mut modules = Modules::new();
    for entry in WalkDir::new("lib") {
        let path = entry?.into_path();
        let file = path.strip_prefix("lib")?.to_string_lossy().replace('\\', "/");
        if let Some(stem) = file.strip_suffix(".hs") {
            let text = expand(&fs::read_to_string(&path)?.replace('\r', ""));
            modules.insert(stem.replace('/', "."), (file, text));
        }
    }
    Ok(modules)
}

/// Repeats each paragraph headed `-- EACH of NAME...` for its names, which replace `EACH` in it.
/// All copies but the first go at the end, so that lines keep their numbers.
fn expand(text: &str) -> String {
    let (mut in_place, mut appended) = (Vec::new(), Vec::new());
    for paragraph in text.split("\n\n") {
        let heading = paragraph.strip_prefix("-- EACH of ").and_then(|rest| rest.lines().next());
        let names = heading.unwrap_or_default().split_whitespace();
        let mut copies = names.map(|name| paragraph.replace("EACH", name));
        in_place.push(copies.next().unwrap_or_else(|| paragraph.to_owned()));
        appended.extend(copies);
    }
    [in_place, appended].concat().join("\n\n")
}

/// A warning fails the build too.
fn compile(modules: &Modules, sources: &mut Sources) -> Result<Frontend, Vec<Diagnostic>> {
    let mut library = Frontend::default();
    // Desugaring takes each name that it needs from the first module to declare it.
    for (name, text) in [&modules["Prelude"]].into_iter().chain(modules.values()) {
        let file = sources.add(name, text);
        let mut find = |module: &str| modules.get(module).cloned();
        let mut loaded = library.load(sources, file, Origin::Library, &mut find)?;
        for &module in &loaded.modules {
            loaded.warnings.extend(rule_warnings(&library.program, module));
            optimise(&mut library.program, module, &Options::default())
                .map_err(|error| vec![error.diagnostic()])?;
        }
        if !loaded.warnings.is_empty() {
            return Err(loaded.warnings);
        }
    }
    Ok(library)
}
