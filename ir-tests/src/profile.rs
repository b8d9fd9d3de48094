//! Profiles to compile with: true ones, and ones that are wrong in every figure.

use fastrand::Rng;
use serde_json::{Map, Value};
use unbar::{CompileMode, CompileOptions, Error, Module, Profile};

use crate::Settings;

/// Gives the profile of a run with these words. Any seed but 0 then scrambles it.
pub fn of(
    module: &Module,
    settings: &Settings,
    words: &[String],
    seed: u64,
) -> Result<Profile, Error> {
    let options = CompileOptions::default().loading(settings.split.is_some());
    let program = module.compile(&options.compile(CompileMode::Baseline))?;
    Settings { gc_stress: None, verify: false, ..settings.clone() }.execute(&program, words)?;
    let mut json = serde_json::to_value(program.profile()).expect("a profile is plain data");
    if seed != 0 {
        let sites = json["functions"].as_object().into_iter().flat_map(Map::values);
        let sites = sites.filter_map(|function| function["sites"].as_array()).flatten();
        let classes = sites.filter_map(|site| site["classes"].as_object()).flat_map(Map::keys);
        let classes: Vec<_> =
            classes.cloned().chain(["Object".into(), "Unheard of".into()]).collect();
        scramble(&mut json["functions"], &classes, &mut Rng::with_seed(seed));
    }
    Profile::read(json.to_string().as_bytes())
}

fn scramble(json: &mut Value, classes: &[String], random: &mut Rng) {
    match json {
        Value::Number(count) => {
            *count = [0, 0, 1, 1000, 1_000_000, u64::MAX][random.usize(..6)].into();
        }
        Value::Array(items) => items.iter_mut().for_each(|item| scramble(item, classes, random)),
        Value::Object(members) => {
            if let Some(Value::Object(met)) = members.get_mut("classes") {
                met.extend(
                    (0..2).map(|_| (classes[random.usize(..classes.len())].clone(), 0.into())),
                );
            }
            members.values_mut().for_each(|member| scramble(member, classes, random));
        }
        Value::Null | Value::Bool(_) | Value::String(_) => {}
    }
}
