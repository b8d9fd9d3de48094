/** The workload ast-interpreter.ir, function for function. */
public final class AstInterpreter {
    abstract static class Value {
        final long asInteger() {
            return ((Number) this).value;
        }

        final boolean isTrue() {
            return asInteger() != 0;
        }
    }

    static final class Number extends Value {
        final long value;

        Number(long value) {
            this.value = value;
        }
    }

    static final class Closure extends Value {
        final Lambda code;
        final Scope scope;

        Closure(Lambda code, Scope scope) {
            this.code = code;
            this.scope = scope;
        }

        Value invoke(Value argument) {
            return code.body.eval(new Scope(code.parameter, argument, scope));
        }
    }

    static final class Scope {
        final int name;
        Value value;
        final Scope outer;

        Scope(int name, Value value, Scope outer) {
            this.name = name;
            this.value = value;
            this.outer = outer;
        }

        Value get() {
            return value;
        }

        void set(Value value) {
            this.value = value;
        }

        static Scope find(Scope scope, int name) {
            for (; scope != null; scope = scope.outer) {
                if (scope.name == name) {
                    return scope;
                }
            }
            throw new IllegalStateException("unbound variable");
        }
    }

    interface Expr {
        Value eval(Scope scope);
    }

    static final class Literal implements Expr {
        final Value value;

        Literal(long integer) {
            value = new Number(integer);
        }

        @Override
        public Value eval(Scope scope) {
            return value;
        }
    }

    static final class Variable implements Expr {
        final int name;

        Variable(int name) {
            this.name = name;
        }

        @Override
        public Value eval(Scope scope) {
            return Scope.find(scope, name).get();
        }
    }

    static final class Assign implements Expr {
        final int name;
        final Expr source;

        Assign(int name, Expr source) {
            this.name = name;
            this.source = source;
        }

        @Override
        public Value eval(Scope scope) {
            Value value = source.eval(scope);
            Scope.find(scope, name).set(value);
            return value;
        }
    }

    static final class Binary implements Expr {
        final Expr left;
        final byte operator;
        final Expr right;

        Binary(Expr left, char operator, Expr right) {
            this.left = left;
            this.operator = (byte) operator;
            this.right = right;
        }

        @Override
        public Value eval(Scope scope) {
            long a = left.eval(scope).asInteger();
            long b = right.eval(scope).asInteger();
            return new Number(switch (operator) {
                case '+' -> a + b;
                case '-' -> a - b;
                case '*' -> a * b;
                case '<' -> a < b ? 1 : 0;
                default -> throw new IllegalStateException("unknown operator");
            });
        }
    }

    static final class If implements Expr {
        final Expr condition;
        final Expr then;
        final Expr otherwise;

        If(Expr condition, Expr then, Expr otherwise) {
            this.condition = condition;
            this.then = then;
            this.otherwise = otherwise;
        }

        @Override
        public Value eval(Scope scope) {
            return condition.eval(scope).isTrue() ? then.eval(scope) : otherwise.eval(scope);
        }
    }

    static final class While implements Expr {
        final Expr condition;
        final Expr body;

        While(Expr condition, Expr body) {
            this.condition = condition;
            this.body = body;
        }

        @Override
        public Value eval(Scope scope) {
            while (true) {
                Value value = condition.eval(scope);
                if (!value.isTrue()) {
                    return value;
                }
                body.eval(scope);
            }
        }
    }

    static final class Sequence implements Expr {
        final Expr first;
        final Expr second;

        Sequence(Expr first, Expr second) {
            this.first = first;
            this.second = second;
        }

        @Override
        public Value eval(Scope scope) {
            first.eval(scope);
            return second.eval(scope);
        }
    }

    static final class Let implements Expr {
        final int name;
        final Expr source;
        final Expr body;

        Let(int name, Expr source, Expr body) {
            this.name = name;
            this.source = source;
            this.body = body;
        }

        @Override
        public Value eval(Scope scope) {
            Scope inner = new Scope(name, null, scope);
            inner.set(source.eval(inner));
            return body.eval(inner);
        }
    }

    static final class Lambda implements Expr {
        final int parameter;
        final Expr body;

        Lambda(int parameter, Expr body) {
            this.parameter = parameter;
            this.body = body;
        }

        @Override
        public Value eval(Scope scope) {
            return new Closure(this, scope);
        }
    }

    static final class Apply implements Expr {
        final Expr function;
        final Expr argument;

        Apply(Expr function, Expr argument) {
            this.function = function;
            this.argument = argument;
        }

        @Override
        public Value eval(Scope scope) {
            Closure closure = (Closure) function.eval(scope);
            return closure.invoke(argument.eval(scope));
        }
    }

    static Expr withConstant(int name, char operator, long constant) {
        return new Binary(new Variable(name), operator, new Literal(constant));
    }

    static Expr callNamed(int name, Expr argument) {
        return new Apply(new Variable(name), argument);
    }

    static Expr fibSource() {
        Expr first = callNamed('f', withConstant('n', '-', 1));
        Expr second = callNamed('f', withConstant('n', '-', 2));
        Expr sum = new Binary(first, '+', second);
        return new Lambda('n', new If(withConstant('n', '<', 2), new Variable('n'), sum));
    }

    static Expr adderSource() {
        return new Lambda('a', new Lambda('b', new Binary(new Variable('a'), '+', new Variable('b'))));
    }

    static Expr loopSource() {
        Expr partial = callNamed('+', withConstant('t', '*', 3));
        Expr term = new Binary(callNamed('f', new Variable('i')), '+', new Variable('r'));
        Expr accumulate = new Assign('t', new Apply(partial, term));
        Expr advance = new Assign('i', withConstant('i', '+', 1));
        return new While(withConstant('i', '<', 10), new Sequence(accumulate, advance));
    }

    static Expr programSource() {
        Expr zero = new Literal(0);
        Expr node = new Sequence(loopSource(), new Variable('t'));
        node = new Let('t', zero, new Let('i', zero, node));
        return new Let('f', fibSource(), new Let('+', adderSource(), node));
    }

    public static void main(String[] args) {
        long size = Long.parseLong(args[0]);
        Expr program = programSource();
        long sum = 0;
        for (long round = 0; round < size; round++) {
            Scope globals = new Scope('r', new Number(round), null);
            sum = sum * 31 + program.eval(globals).asInteger();
        }
        System.out.println("checksum " + sum);
    }
}
