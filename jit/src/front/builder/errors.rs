//! Reports the errors of a built module.
//!
//! They show its text, and only a parsed tree knows the columns of that. So a faulty module, unlike a
//! valid one, is printed and read back. The two trees have the same parts in the same order, of which
//! one has the spans and the other has the callers.

use crate::Error;
use crate::front::resolve;
use crate::front::syntax::{self, Caller, Diagnostics, Function, Name, Span};
use crate::front::text;
use crate::ir::Library;

/// `built` does not resolve.
pub fn of(file_name: &str, built: &syntax::Module, library: Option<&Library>) -> Error {
    let source = built.to_string();
    let diagnostics = |problems| Diagnostics::new(file_name, &source, problems);
    let parsed = match text::parse_tree(&source) {
        Ok(parsed) => parsed,
        Err(too_long) => return diagnostics(too_long).into(),
    };
    let Err(problems) = resolve::module(&parsed, library) else {
        return Error::Fault(format!("{file_name} was refused, but its text is valid"));
    };
    let caller_at = |place: Span| {
        let has_started = |span: Span| (span.line, span.start) <= (place.line, place.start);
        let parts = parts(&parsed).zip(parts(built));
        parts.take_while(|(parsed, _)| has_started(parsed.span)).last()?.1.caller
    };
    diagnostics(problems).with_callers(caller_at).into()
}

/// What one call of the builder made. Its text runs from `span` to the next part.
struct BuiltPart {
    span: Span,
    caller: Option<Caller>,
}

impl From<&Name> for BuiltPart {
    fn from(name: &Name) -> Self {
        Self { span: name.span, caller: name.caller }
    }
}

/// Gives the parts in the order of the text.
fn parts(module: &syntax::Module) -> impl Iterator<Item = BuiltPart> {
    let classes = module.classes.iter().flat_map(|class| {
        ([&class.name].into_iter().chain(&class.parent).chain(&class.interfaces))
            .chain(class.fields.iter().map(|field| &field.name))
            .chain(class.methods.iter().map(syntax::Method::name))
    });
    let statics = module.statics.iter().map(|it| &it.binding.name);
    let externs = module.externs.iter().map(|it| &it.prototype.name);
    let names = classes.chain(statics).chain(externs);
    names.map(BuiltPart::from).chain(module.functions.iter().flat_map(parts_of_function))
}

fn parts_of_function(function: &Function) -> Vec<BuiltPart> {
    let mut parts = vec![BuiltPart::from(&function.name)];
    parts.extend(function.params.iter().map(|param| BuiltPart::from(&param.name)));
    let caller = function.name.caller;
    parts.extend(function.result.iter().map(|result| BuiltPart { span: result.span, caller }));
    for block in &function.blocks {
        parts.extend(block.label.iter().map(BuiltPart::from));
        parts.extend(block.params.iter().map(|param| BuiltPart::from(&param.name)));
        for statement in &block.statements {
            parts.extend(statement.target.iter().map(|target| BuiltPart::from(&target.name)));
            parts.push(BuiltPart { span: statement.span, caller: statement.caller });
        }
    }
    parts
}
