//! Splits any program into modules that load as it runs, and that together do what it did.
//!
//! Each declaration goes to a random module, or to an earlier one that needs it. A *lazy* function stays
//! late even so. The first module then has a stub of its name, which loads the modules up to that
//! function's and goes on in it through an open interface. Only what must be is exported or open. Every
//! line keeps its number, and tail calls leave no frames, so backtraces stay the same.

mod outline;

use std::fmt::Write;
use std::sync::Mutex;

use fastrand::Rng;
use unbar::{Context, Error, LoadedModule, Module, Source, VmBuilder};

use outline::{Declaration, DeclarationKind};

const MODULES: usize = 4;

/// The first module carries the others in comments, so that a program is all that a run needs.
const LATER_LINE: &str = "//later ";

/// A declaration, and the module that it goes to.
struct Placement<'s> {
    declared: Declaration<'s>,
    name: String,
    module: usize,
    is_lazy: bool,
    has_stub: bool,
}

pub fn split(module: &Module, seed: u64) -> Result<Module, Error> {
    let source = module.source();
    let parts = place(outline::declarations(source), &mut Rng::with_seed(seed));
    let exported = exports(&parts);
    let mut first = text_of(0, source, &parts, &exported);
    for number in 1..MODULES {
        for line in text_of(number, source, &parts, &exported).lines() {
            writeln!(first, "{LATER_LINE}{number} {line}").expect("a string takes any text");
        }
    }
    Module::parse(module.file_name(), &first)
}

fn place<'s>(declarations: Vec<Declaration<'s>>, random: &mut Rng) -> Vec<Placement<'s>> {
    // What is early draws all that it uses after it, so little may start there.
    let [early_share, lazy_share] = [(); 2].map(|()| [0.05, 0.3, 0.7][random.usize(..3)]);
    let part = |declared: Declaration<'s>| {
        let name = declared.name();
        // The first module says whether the program takes any command line.
        let is_fixed = declared.kind == DeclarationKind::Extern
            || ["argument", "argument_count"].iter().any(|&word| declared.mentions.contains(word))
            || ["export", "open", "admits"].iter().any(|word| declared.head_has(word));
        let is_early =
            random.f64() < early_share || declared.kind == DeclarationKind::Class && random.bool();
        let module = if is_early { random.usize(..MODULES) } else { MODULES - 1 };
        let is_lazy = declared.kind == DeclarationKind::Function
            && (name == "@main" || random.f64() < lazy_share);
        let module = if is_fixed { 0 } else { module };
        Placement {
            has_stub: name == "@main" && is_lazy && module > 0,
            declared,
            name,
            module,
            is_lazy,
        }
    };
    let mut parts: Vec<_> = declarations.into_iter().map(part).collect();
    let users: Vec<Vec<usize>> = (parts.iter())
        .map(|used| (0..parts.len()).filter(|&user| parts[user].mentions(used)).collect())
        .collect();
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for (index, users) in users.iter().enumerate() {
            let needs = users.iter().map(|&user| parts[user].needs(&parts[index]));
            let (needed, part) = (needs.min().unwrap_or(MODULES), &mut parts[index]);
            if needed < part.module && !part.has_stub {
                if part.is_lazy {
                    part.has_stub = true
                } else {
                    part.module = needed
                }
                is_settled = false;
            }
        }
    }
    parts
}

impl Placement<'_> {
    fn mentions(&self, other: &Placement) -> bool {
        self.declared.mentions.contains(&other.name)
    }

    /// The last module that may have something which this one mentions.
    fn needs(&self, used: &Placement) -> usize {
        let is_in_stub = self.has_stub
            && used.declared.kind == DeclarationKind::Class
            && self.declared.head_has(&used.name);
        if is_in_stub { 0 } else { self.module }
    }

    fn extends(&self, other: &Placement) -> bool {
        [self, other].iter().all(|it| it.declared.kind == DeclarationKind::Class)
            && self.declared.head_has(&other.name)
    }

    /// The name of a stub's interface and of its static, without quotes.
    fn link_name(&self) -> String {
        format!("late {}", &self.name[1..])
    }
}

/// Whether each part is exported.
fn exports(parts: &[Placement]) -> Vec<bool> {
    let is_used_later = |part: &Placement| {
        let uses_member = |user: &Placement| {
            part.declared.members.iter().any(|it| user.declared.mentions.contains(it))
        };
        parts
            .iter()
            .any(|user| user.module > part.module && (user.mentions(part) || uses_member(user)))
    };
    let mut exported: Vec<_> = parts.iter().map(|it| !it.has_stub && is_used_later(it)).collect();
    let mut pending: Vec<_> = (0..parts.len()).filter(|&index| exported[index]).collect();
    while let Some(below) = pending.pop() {
        for above in (0..parts.len()).filter(|&above| parts[below].extends(&parts[above])) {
            pending.extend((!std::mem::replace(&mut exported[above], true)).then_some(above));
        }
    }
    exported
}

fn text_of(number: usize, source: &str, parts: &[Placement], exported: &[bool]) -> String {
    let (mut text, mut end) = (String::new(), 0);
    for (part, &is_exported) in parts.iter().zip(exported) {
        let Declaration { kind, bytes, .. } = &part.declared;
        if part.module != number && *kind != DeclarationKind::Extern {
            continue;
        }
        text += &"\n".repeat(source[end..bytes.start].matches('\n').count());
        let is_marked = *kind == DeclarationKind::Extern
            || ["export", "open"].iter().any(|it| part.declared.head_has(it));
        if parts.iter().any(|it| it.module > number && it.extends(part))
            && !part.declared.head_has("open")
        {
            text += "open ";
            text += source[bytes.clone()].trim_start_matches("export ");
        } else {
            text += if is_exported && !is_marked { "export " } else { "" };
            text += &source[bytes.clone()];
        }
        end = bytes.end;
    }
    let stubbed = parts.iter().filter(|part| part.has_stub);
    if number == 0 {
        text += "\nextern func @split.load(i64)\n";
        text.extend(stubbed.map(stub));
    } else {
        let (classes, stores): (String, String) =
            stubbed.filter(|part| part.module == number).map(implementation).unzip();
        text += &format!("\n{classes}export func @split.install{number}() {{\n{stores}ret\n}}\n");
    }
    text
}

/// The parameters with their types, their names alone, and the result with its colon.
fn passed_on(part: &Placement) -> (Vec<String>, String, String) {
    let (types, result) = part.declared.signature();
    let names: Vec<_> = (0..types.len()).map(|index| format!("%p{index}")).collect();
    let params = names.iter().zip(&types).map(|(name, ty)| format!("{name}: {ty}"));
    (params.collect(), names.join(", "), result)
}

fn stub(part: &Placement) -> String {
    let ((params, args, result), (types, _)) = (passed_on(part), part.declared.signature());
    let (params, types) = (params.join(", "), types.join(", "));
    let (link, name, module) = (part.link_name(), part.declared.written_name, part.module);
    format!(
        "open interface \"{link}\" {{
          method run({types}){result}
        }}
        export static @\"{link}\": \"{link}\"
        export func {name}({params}){result} {{
          jump look
        look:
          %code = atomic_load @\"{link}\"
          %absent = eq %code, null
          br %absent, fetch, ready
        fetch:
          call @split.load({module})
          jump look
        ready:
          tailcall %code.run({args})
        }}\n"
    )
}

/// What the function's own module declares for its stub, and the instructions that install that.
fn implementation(part: &Placement) -> (String, String) {
    let (mut params, args, result) = passed_on(part);
    let (link, name) = (part.link_name(), part.declared.written_name);
    params.insert(0, "%this: Object".into());
    let declarations = format!(
        "class \"own {link}\" implements \"{link}\" {{
          method run = @\"run {link}\"
        }}
        func @\"run {link}\"({}){result} {{
          tailcall {name}({args})
        }}\n",
        params.join(", ")
    );
    let code = format!("%\"{link}\"");
    (declarations, format!("{code} = new \"own {link}\"\natomic_store @\"{link}\", {code}\n"))
}

/// Gives a module that was split its `@split.load`.
pub fn supply(vm: VmBuilder, first: &Module) -> VmBuilder {
    let mut texts = vec![String::new(); MODULES];
    for line in first.source().lines().filter_map(|line| line.strip_prefix(LATER_LINE)) {
        let (number, line) = line.split_once(' ').expect("a space follows the number");
        texts[number.parse::<usize>().expect("it is a number")] += &format!("{line}\n");
    }
    let loaded = Mutex::new(Vec::<LoadedModule>::new());
    vm.function("split.load", move |cx: &mut Context, wanted: i64| {
        let mut loaded = loaded.lock().expect("no load panics");
        while loaded.len() < wanted as usize {
            let next = cx.load(Source::text("later.ir", &texts[loaded.len() + 1]))?;
            loaded.push(next);
        }
        // This one defines nothing, and so is freed while the program runs.
        let line = format!("func @main() {{\ncall @split.install{wanted}()\nret\n}}");
        cx.load(Source::text("line.ir", &line))?.call_main(cx, &[]).map(drop)
    })
}
