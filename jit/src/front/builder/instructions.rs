//! One method for each instruction and terminator.

use super::{
    BinaryOp, Callee, CompareOp, Conversion, Edge, FunctionBuilder, Operand, OverflowOp, Place,
    Type, UnaryOp, Variable,
};
use crate::front::syntax::{Action, Call, Case, Exit, Op, Span};
use crate::ir::{Intrinsic, PrintStyle, Query, Runner};

/// Values.
impl FunctionBuilder {
    /// Gives a parameter or a declared [`variable`](Self::variable) a new value that fits its type.
    #[track_caller]
    pub fn assign(&mut self, variable: Variable, value: impl Into<Operand>) {
        self.push(Some(variable), |f| Action::Op(Op::Copy(f.operand(value))));
    }

    /// A new variable that holds `value` as a `ty`. This gives a literal its type, or widens a reference.
    #[track_caller]
    pub fn copy(&mut self, ty: Type, value: impl Into<Operand>) -> Variable {
        self.typed_value(ty, |f| Op::Copy(f.operand(value)))
    }

    /// Arithmetic on one operand.
    #[track_caller]
    pub fn unary(&mut self, op: UnaryOp, value: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Unary(op, f.operand(value)))
    }

    /// Arithmetic on two operands.
    #[track_caller]
    pub fn binary(
        &mut self,
        op: BinaryOp,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> Variable {
        self.value(|f| Op::Binary(op, f.operand(left), f.operand(right)))
    }

    /// Gives a `bool`.
    #[track_caller]
    pub fn compare(
        &mut self,
        op: CompareOp,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> Variable {
        self.value(|f| Op::Compare(op, f.operand(left), f.operand(right)))
    }

    /// Whether the signed result of that operation on two integers does not fit their type.
    #[track_caller]
    pub fn overflows(
        &mut self,
        op: OverflowOp,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> Variable {
        self.value(|f| Op::Overflows(op, f.operand(left), f.operand(right)))
    }

    /// `x * y + z` of three floats, rounded once.
    #[track_caller]
    pub fn fma(
        &mut self,
        x: impl Into<Operand>,
        y: impl Into<Operand>,
        z: impl Into<Operand>,
    ) -> Variable {
        self.value(|f| Op::Fma([f.operand(x), f.operand(y), f.operand(z)]))
    }

    /// An `any` of a `bool`, an `i64`, an `f64`, a reference or null.
    #[track_caller]
    pub fn pack(&mut self, value: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Pack(f.operand(value)))
    }

    /// `yes` or `no`, as a `ty`.
    #[track_caller]
    pub fn select(
        &mut self,
        ty: Type,
        condition: impl Into<Operand>,
        yes: impl Into<Operand>,
        no: impl Into<Operand>,
    ) -> Variable {
        self.typed_value(ty, |f| Op::Select {
            condition: f.operand(condition),
            yes: f.operand(yes),
            no: f.operand(no),
        })
    }

    /// A number of another type.
    #[track_caller]
    pub fn convert(&mut self, how: Conversion, value: impl Into<Operand>, to: Type) -> Variable {
        self.value(|f| Op::Convert(how, f.operand(value), to.written()))
    }
}

/// Objects.
impl FunctionBuilder {
    /// An instance of `class`, with its fields zeroed.
    #[track_caller]
    pub fn new_object(&mut self, class: &str) -> Variable {
        self.value(|_| Op::New { ty: Type::class(class).written(), length: None })
    }

    /// As [`Self::new_object`], for an object that is meant to last, such as an enum's constant. It is
    /// slow to make, and storing it needs no barrier.
    #[track_caller]
    pub fn new_immortal(&mut self, class: &str) -> Variable {
        self.value(|_| Op::NewImmortal(Type::class(class).written()))
    }

    /// An array of `length` zeroed elements of the type `element`.
    #[track_caller]
    pub fn new_array(&mut self, element: Type, length: impl Into<Operand>) -> Variable {
        self.value(|f| Op::New { ty: element.written(), length: Some(f.operand(length)) })
    }

    /// Reads a field, an element or a static.
    #[track_caller]
    pub fn load(&mut self, place: Place) -> Variable {
        self.value(|f| Op::Load { place: f.place(place), atomic: false })
    }

    /// Writes a field, an element or a static.
    #[track_caller]
    pub fn store(&mut self, place: Place, value: impl Into<Operand>) {
        self.effect(|f| Op::Store {
            place: f.place(place),
            value: f.operand(value),
            atomic: false,
        });
    }

    /// The length of an array, as an `i64`.
    #[track_caller]
    pub fn len(&mut self, array: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Intrinsic(Intrinsic::Len { array: f.operand(array) }))
    }

    /// Copies `count` elements that start at `source[from]` to `target[to]`. The ranges may overlap.
    #[track_caller]
    pub fn array_copy(
        &mut self,
        source: impl Into<Operand>,
        from: impl Into<Operand>,
        target: impl Into<Operand>,
        to: impl Into<Operand>,
        count: impl Into<Operand>,
    ) {
        let operands = [source.into(), from.into(), target.into(), to.into(), count.into()];
        self.effect(|f| Op::ArrayCopy(Box::new(operands.map(|operand| f.operand(operand)))));
    }

    /// Whether `object` is a `ty`. Null is not. An `any` may also be a `bool`, an `i64` or an `f64`.
    #[track_caller]
    pub fn is(&mut self, object: impl Into<Operand>, ty: Type) -> Variable {
        self.value(|f| Op::Is(f.operand(object), ty.written()))
    }

    /// `object` as a `ty`. It traps unless that is one, or is null while `ty` is a reference type.
    #[track_caller]
    pub fn cast(&mut self, object: impl Into<Operand>, ty: Type) -> Variable {
        self.value(|f| Op::Cast(f.operand(object), ty.written()))
    }

    /// Traps if `object` is null.
    #[track_caller]
    pub fn non_null(&mut self, object: impl Into<Operand>) {
        self.effect(|f| Op::Intrinsic(Intrinsic::NonNull { object: f.operand(object) }));
    }

    /// The identity hash, as an `i32`.
    #[track_caller]
    pub fn hash(&mut self, object: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Intrinsic(Intrinsic::Hash { object: f.operand(object) }))
    }

    /// An `i64` that two objects share if they have exactly the same type.
    #[track_caller]
    pub fn type_number(&mut self, object: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Intrinsic(Intrinsic::TypeNumber { object: f.operand(object) }))
    }
}

/// Calls and threads.
impl FunctionBuilder {
    /// Calls a function or a method. If that returns nothing, the variable must not be used.
    #[track_caller]
    pub fn call(
        &mut self,
        callee: impl Into<Callee>,
        args: impl IntoIterator<Item = Operand>,
    ) -> Variable {
        self.value(|f| Op::Call(f.invocation(callee, args)))
    }

    /// As [`call`](Self::call), but what is thrown goes to the first parameter of `handler`, which
    /// must be an `Object`. The edge's arguments go to its other parameters.
    #[track_caller]
    pub fn try_call(
        &mut self,
        callee: impl Into<Callee>,
        args: impl IntoIterator<Item = Operand>,
        handler: impl Into<Edge>,
    ) -> Variable {
        self.with_handler(|f| f.invocation(callee, args), handler, false)
    }

    /// As [`try_call`](Self::try_call), and a trap inside the call goes to `handler` too, as a `Trap`.
    #[track_caller]
    pub fn call_catching_all(
        &mut self,
        callee: impl Into<Callee>,
        args: impl IntoIterator<Item = Operand>,
        handler: impl Into<Edge>,
    ) -> Variable {
        self.with_handler(|f| f.invocation(callee, args), handler, true)
    }

    /// Runs `function` on a new thread, and gives its `Thread`.
    #[track_caller]
    pub fn spawn(&mut self, function: &str, args: impl IntoIterator<Item = Operand>) -> Variable {
        self.value(|f| Op::Spawn(Runner::Thread, f.invocation(function, args)))
    }

    /// Waits for a thread to end.
    #[track_caller]
    pub fn join(&mut self, thread: impl Into<Operand>) {
        self.effect(|f| Op::Intrinsic(Intrinsic::Join { thread: f.operand(thread) }));
    }

    /// Takes an object's lock, which is re-entrant.
    #[track_caller]
    pub fn lock(&mut self, object: impl Into<Operand>) {
        self.effect(|f| Op::Intrinsic(Intrinsic::Lock { object: f.operand(object) }));
    }

    /// Releases an object's lock once.
    #[track_caller]
    pub fn unlock(&mut self, object: impl Into<Operand>) {
        self.effect(|f| Op::Intrinsic(Intrinsic::Unlock { object: f.operand(object) }));
    }

    /// Whether this thread holds an object's lock.
    #[track_caller]
    pub fn holds_lock(&mut self, object: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Intrinsic(Intrinsic::HoldsLock { object: f.operand(object) }))
    }

    /// Lets go of an object's lock, however often this thread holds it, until another thread
    /// notifies the object. Then it takes the lock back.
    #[track_caller]
    pub fn wait(&mut self, object: impl Into<Operand>) {
        self.effect(|f| Op::Intrinsic(Intrinsic::Wait { object: f.operand(object) }));
    }

    /// As [`wait`](Self::wait), which also ends after so many nanoseconds.
    #[track_caller]
    pub fn wait_for(&mut self, object: impl Into<Operand>, nanoseconds: impl Into<Operand>) {
        self.effect(|f| {
            let (object, nanoseconds) = (f.operand(object), f.operand(nanoseconds));
            Op::Intrinsic(Intrinsic::WaitFor { object, nanoseconds })
        });
    }

    /// Ends the longest wait on an object, whose lock this thread must hold.
    #[track_caller]
    pub fn notify(&mut self, object: impl Into<Operand>) {
        self.effect(|f| Op::Intrinsic(Intrinsic::Notify { object: f.operand(object) }));
    }

    /// Ends every wait on an object, whose lock this thread must hold.
    #[track_caller]
    pub fn notify_all(&mut self, object: impl Into<Operand>) {
        self.effect(|f| Op::Intrinsic(Intrinsic::NotifyAll { object: f.operand(object) }));
    }

    /// Offers the processor to other threads. This is the instruction `yield`.
    #[track_caller]
    pub fn yield_now(&mut self) {
        self.effect(|_| Op::Intrinsic(Intrinsic::Yield));
    }

    /// Makes the stores so far, to an object and to whatever it leads to, visible to any thread that
    /// gets the object from a later store.
    #[track_caller]
    pub fn fence(&mut self, object: impl Into<Operand>) {
        self.effect(|f| Op::Intrinsic(Intrinsic::Fence { object: f.operand(object) }));
    }

    /// A sequentially consistent load.
    #[track_caller]
    pub fn atomic_load(&mut self, place: Place) -> Variable {
        self.value(|f| Op::Load { place: f.place(place), atomic: true })
    }

    /// A sequentially consistent store.
    #[track_caller]
    pub fn atomic_store(&mut self, place: Place, value: impl Into<Operand>) {
        self.effect(|f| Op::Store { place: f.place(place), value: f.operand(value), atomic: true });
    }

    /// Stores `new` if `place` holds `expected`, in one step, and tells whether it did.
    #[track_caller]
    pub fn cas(
        &mut self,
        place: Place,
        expected: impl Into<Operand>,
        new: impl Into<Operand>,
    ) -> Variable {
        self.value(|f| Op::Cas {
            place: f.place(place),
            expected: f.operand(expected),
            new: f.operand(new),
        })
    }
}

/// Output and the runtime.
impl FunctionBuilder {
    /// Prints numbers, `bool`s and strings with nothing between them, then a newline.
    #[track_caller]
    pub fn print(&mut self, values: impl IntoIterator<Item = Operand>) {
        self.effect(|f| Op::Print { values: f.operands(values), style: PrintStyle::Line });
    }

    /// As [`print`](Self::print), with no newline.
    #[track_caller]
    pub fn write(&mut self, values: impl IntoIterator<Item = Operand>) {
        self.effect(|f| Op::Print { values: f.operands(values), style: PrintStyle::Text });
    }

    /// As [`write`](Self::write), to the standard error of the process.
    #[track_caller]
    pub fn write_error(&mut self, values: impl IntoIterator<Item = Operand>) {
        self.effect(|f| Op::Print { values: f.operands(values), style: PrintStyle::Error });
    }

    /// Ends every thread, with an `i32` as the exit status. The block still needs its terminator.
    #[track_caller]
    pub fn exit(&mut self, status: impl Into<Operand>) {
        self.effect(|f| Op::Intrinsic(Intrinsic::Quit { status: f.operand(status) }));
    }

    /// The answer, as an `i64`.
    #[track_caller]
    pub fn query(&mut self, query: Query) -> Variable {
        self.value(|_| Op::Query(query))
    }

    /// The number of words on the command line, as an `i64`.
    #[track_caller]
    pub fn argument_count(&mut self) -> Variable {
        self.value(|_| Op::Intrinsic(Intrinsic::ArgumentCount))
    }

    /// One byte of one of those words as an `i32`, or -1 if there is no such byte.
    #[track_caller]
    pub fn argument(&mut self, word: impl Into<Operand>, byte: impl Into<Operand>) -> Variable {
        self.value(|f| {
            Op::Intrinsic(Intrinsic::Argument { word: f.operand(word), byte: f.operand(byte) })
        })
    }

    /// Monotonic nanoseconds, as an `i64`.
    #[track_caller]
    pub fn clock(&mut self) -> Variable {
        self.value(|_| Op::Intrinsic(Intrinsic::Clock))
    }

    /// A use of `value` that no pass sees through.
    #[track_caller]
    pub fn blackhole(&mut self, value: impl Into<Operand>) {
        self.effect(|f| Op::Intrinsic(Intrinsic::Blackhole { value: f.operand(value) }));
    }

    /// Traps unless `condition` holds.
    #[track_caller]
    pub fn assert(&mut self, condition: impl Into<Operand>) {
        self.effect(|f| Op::Intrinsic(Intrinsic::Assert { condition: f.operand(condition) }));
    }

    /// Collects the young generation.
    #[track_caller]
    pub fn gc_minor(&mut self) {
        self.effect(|_| Op::Intrinsic(Intrinsic::GcMinor));
    }

    /// Collects the whole heap, and leaves what lives tenured.
    #[track_caller]
    pub fn gc_full(&mut self) {
        self.effect(|_| Op::Intrinsic(Intrinsic::GcFull));
    }

    /// Starts a marking cycle if none is running, lets it scan `objects` objects, and holds it there.
    #[track_caller]
    pub fn gc_mark(&mut self, objects: impl Into<Operand>) {
        self.effect(|f| Op::Intrinsic(Intrinsic::GcMark { count: f.operand(objects) }));
    }

    /// Completes the marking cycle, if there is one.
    #[track_caller]
    pub fn gc_finish(&mut self) {
        self.effect(|_| Op::Intrinsic(Intrinsic::GcFinish));
    }
}

/// Terminators. Each ends the current block, so [`switch_to`](Self::switch_to) comes next.
impl FunctionBuilder {
    /// Goes to another block.
    #[track_caller]
    pub fn jump(&mut self, edge: impl Into<Edge>) {
        self.terminate(|f| Exit::Jump(f.edge(edge)));
    }

    /// Goes one of two ways, by a `bool`.
    #[track_caller]
    pub fn branch(
        &mut self,
        condition: impl Into<Operand>,
        yes: impl Into<Edge>,
        no: impl Into<Edge>,
    ) {
        self.terminate(|f| Exit::Branch {
            condition: f.operand(condition),
            yes: f.edge(yes),
            no: f.edge(no),
        });
    }

    /// Takes the case that equals the integer `value`, or else `default`.
    #[track_caller]
    pub fn switch(
        &mut self,
        value: impl Into<Operand>,
        default: impl Into<Edge>,
        cases: impl IntoIterator<Item = (i64, Edge)>,
    ) {
        self.terminate(|f| {
            let (value, default) = (f.operand(value), f.edge(default));
            let case = |(value, edge)| Case {
                value: i128::from(value),
                span: Span::default(),
                edge: f.edge(edge),
            };
            Exit::Switch { value, default, cases: cases.into_iter().map(case).collect() }
        });
    }

    /// Returns, with a value if the function has a result.
    #[track_caller]
    pub fn ret(&mut self, value: Option<Operand>) {
        self.terminate(|f| Exit::Return(value.map(|value| f.operand(value))));
    }

    /// Returns what the callee returns, and uses no stack to do so.
    #[track_caller]
    pub fn tail_call(
        &mut self,
        callee: impl Into<Callee>,
        args: impl IntoIterator<Item = Operand>,
    ) {
        self.terminate(|f| Exit::TailCall(f.invocation(callee, args)));
    }

    /// Unwinds to the nearest [`try_call`](Self::try_call) of a caller.
    #[track_caller]
    pub fn throw(&mut self, exception: impl Into<Operand>) {
        self.terminate(|f| Exit::Throw(f.operand(exception)));
    }

    /// Ends the run with a trap whose text is `why`.
    #[track_caller]
    pub fn trap(&mut self, why: &str) {
        self.terminate(|_| Exit::Trap(why.as_bytes().into()));
    }
}

impl FunctionBuilder {
    #[track_caller]
    pub(super) fn value(&mut self, op: impl FnOnce(&mut Self) -> Op) -> Variable {
        self.push_with_result(None, |f| Action::Op(op(f)))
    }

    #[track_caller]
    pub(super) fn with_handler(
        &mut self,
        call: impl FnOnce(&mut Self) -> Call,
        handler: impl Into<Edge>,
        catches_traps: bool,
    ) -> Variable {
        self.push_with_result(None, |f| Action::TryCall {
            call: call(f),
            handler: f.edge(handler),
            catches_traps,
        })
    }

    #[track_caller]
    fn typed_value(&mut self, ty: Type, op: impl FnOnce(&mut Self) -> Op) -> Variable {
        self.push_with_result(Some(ty), |f| Action::Op(op(f)))
    }

    #[track_caller]
    fn effect(&mut self, op: impl FnOnce(&mut Self) -> Op) {
        self.push(None, |f| Action::Op(op(f)));
    }

    #[track_caller]
    fn terminate(&mut self, exit: impl FnOnce(&mut Self) -> Exit) {
        self.push(None, |f| Action::Exit(exit(f)));
    }
}
