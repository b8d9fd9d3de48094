//! Compiles IR, supplies a host function, and holds an object across a collection.

use unbar::{CompileOptions, Context, Error, Handle, Module, Vm};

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

fn shout(cx: &mut Context, text: Handle) -> Result<Handle, Error> {
    cx.new_string(cx.bytes(&text)?.to_ascii_uppercase())
}

fn main() -> Result<(), Error> {
    let program = Module::parse("greet.ir", SOURCE)?.compile(&CompileOptions::default())?;
    let greet = program.function::<Handle, Handle>("greet")?;
    let text = program.field::<Handle>("Greeting", "text")?;

    let mut vm = Vm::builder(&program).function("shout", shout).build()?;
    let mut cx = vm.context();
    let name = cx.new_string("hello, heap")?;
    let greeting = greet.call(&mut cx, name)?;
    cx.collect()?; // The greeting moves, and its handle follows.
    println!("{}", String::from_utf8_lossy(&cx.bytes(&text.get(&cx, &greeting)?)?));
    Ok(())
}
