// A compact source file. The `main` with arguments is preferred, though it is not the static one.
String greeting = "hello";

static void main() { IO.println("no arguments"); }

void main(String[] args) { IO.println(greeting + " " + args.length); }
