//! Compiles IR, supplies a host function, and holds an object across a collection.

use unbar::{CompileOptions, Error, Handle, Module, Value, Vm};

const SOURCE: &str = "
class Greeting {
  text: i8[]
}
extern func @shout(i8[]): i8[]
export func @greet(%name: i8[]): Greeting {
  %greeting = new Greeting
  %text = call @shout(%name)
  store %greeting.text, %text
  ret %greeting
}";

fn main() -> Result<(), Error> {
    let program = Module::parse("greet.ir", SOURCE)?.compile(&CompileOptions::default())?;
    let builder = Vm::builder(&program).host("shout", |cx, args| {
        let loud = cx.bytes(&Handle::try_from(&args[0])?)?.to_ascii_uppercase();
        Ok(Some(cx.new_string(loud)?.into()))
    });
    let mut vm = builder.build()?;
    let mut cx = vm.context();
    let name = cx.new_string("hello, heap")?;
    let greeting: Handle = cx.call("greet", &[name.into()])?.unwrap_or(Value::NULL).try_into()?;
    cx.collect()?; // The greeting moves, and its handle follows.
    let text = cx.field(&greeting, "text")?.try_into()?;
    println!("{}", String::from_utf8_lossy(&cx.bytes(&text)?));
    Ok(())
}
