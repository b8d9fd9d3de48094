//! Calls, and the native methods that are instructions of the IR.

use std::rc::Rc;

use unbar::builder::{self as ir, BinaryOp, CompareOp, Operand, Query, Variable};

use super::{Body, Form, Value};
use crate::bytecode::{Instruction, Method, MethodRef, OBJECT, Type};
use crate::emit::array_copy::ARRAY_COPY;
use crate::emit::helpers::Helper;
use crate::program::{Call, ClassQuery, Dispatch, Guards, Native, Support};

impl Body<'_, '_> {
    pub fn invoke(&mut self, named: &MethodRef, call: &Call, args: &[Value]) -> Option<Form> {
        let result = match call {
            Call::Direct(method) if let Some(element) = copied_element(method, args) => {
                self.typed_array_copy(element, args);
                return None;
            }
            Call::Direct(method) => self.direct_call(method, args)?,
            Call::Virtual(dispatch) => self.virtual_call(dispatch, args),
            Call::Native(native, method) => return self.native(*native, method, args),
            Call::CloneArray => return Some(self.clone_array(&named.owner, args.first()?)),
        };
        (named.signature.result != Type::Void).then(|| result.into())
    }

    /// The operands for the declared parameters of `method`, which end `args`.
    fn arguments(&mut self, method: &Method, args: &[Value]) -> Vec<Operand> {
        let params = &method.signature.params;
        let args = args[args.len() - params.len()..].iter();
        args.zip(params).map(|(arg, ty)| self.operand(arg, ty)).collect()
    }

    fn direct_call(&mut self, method: &Method, args: &[Value]) -> Option<Variable> {
        let mut operands = self.arguments(method, args);
        if !method.is_static() {
            let receiver = self.dereferenced(&args[0], &Type::Class(method.owner.clone()));
            if !self.is_present(&args[0]) {
                self.f.non_null(receiver);
            }
            operands.insert(0, receiver.into());
        }
        // Every constructor ends in the empty one of `Object`.
        let instructions = &method.code.as_ref()?.instructions;
        let is_empty = matches!(instructions[..], [Instruction::Return { has_value: false }]);
        let does_nothing =
            is_empty && method.signature.result == Type::Void && !method.is_synchronized();
        (!does_nothing).then(|| self.call(&*method.symbol, operands))
    }

    fn virtual_call(&mut self, dispatch: &Dispatch, args: &[Value]) -> Variable {
        let mut operands = self.arguments(&dispatch.method, args);
        let ty = Type::Class(dispatch.receiver.clone());
        if self.guards.contains(Guards::ERROR) && !self.fits(&args[0].ty, &ty) {
            self.guard_interface(&args[0], &ty);
        }
        let receiver = self.dereferenced(&args[0], &ty);
        if dispatch.admits_arrays() && !self.extends_root_class(&args[0].ty) {
            operands.insert(0, receiver.into());
            let helper = self.emitter.helper(Helper::ObjectMethod(dispatch.clone()));
            return self.call(&*helper, operands);
        }
        self.call(receiver.method(&dispatch.selector()), operands)
    }

    /// The JVM's verifier lets any object pass for an interface, so a call is what tests it.
    fn guard_interface(&mut self, receiver: &Value, interface: &Type) {
        let object = self.variable(receiver);
        let implements = self.emitter.is_instance(&mut self.f, object, interface);
        let is_null = self.f.compare(CompareOp::Eq, object, Operand::NULL);
        let is_fine = self.f.binary(BinaryOp::Or, implements, is_null);
        let id = self.emitter.class_id(interface).into();
        let causes = [(object.into(), ir::Type::OBJECT), (id, ir::Type::I32)];
        self.require(is_fine, Support::NOT_IMPLEMENTED, causes);
    }

    fn extends_root_class(&self, ty: &Type) -> bool {
        let Type::Class(name) = ty else { return false };
        &**name != OBJECT && self.program.classes.get(name).is_some_and(|it| !it.is_interface())
    }

    /// A `System.arraycopy` between arrays whose elements are at least `element`s.
    fn typed_array_copy(&mut self, element: Type, args: &[Value]) {
        if !self.guards.intersects(Guards::NULL | Guards::INDEX | Guards::STORE) {
            return self.array_copy(args);
        }
        let operands: Vec<_> = args.iter().map(|arg| self.operand(arg, &arg.ty)).collect();
        [0, 2]
            .iter()
            .for_each(|&at| self.emitter.note_widening(&args[at].ty, &Type::class(OBJECT)));
        let helper = self.emitter.helper(Helper::GuardedCopy(element));
        self.call(&*helper, operands);
    }

    fn array_copy(&mut self, args: &[Value]) {
        if let (Some(from), Some(to)) = (args[0].ty.element(), args[2].ty.element()) {
            self.emitter.note_widening(from, to);
        }
        let [source, target] = [0, 2].map(|it| self.elements(&Type::Int, &args[it]).0);
        let [from, to, count] = [1, 3, 4].map(|it| self.own_operand(&args[it]));
        self.f.array_copy(source, from, target, to, count);
    }

    fn clone_array(&mut self, ty: &Type, array: &Value) -> Form {
        let (elements, element) = self.elements(ty.element().unwrap_or(ty), array);
        let length = self.length_of(elements);
        let form = self.array_like(elements, &element, length.into());
        let copy = Value { ty: element.array(), form };
        let (target, _) = self.elements(&copy.ty, &copy);
        self.f.array_copy(elements, 0, target, 0, length);
        copy.form
    }

    /// A new array of the same real type as `array`, whose elements are at least `element`s.
    fn array_like(&mut self, array: Variable, element: &Type, length: Operand) -> Form {
        let like = match &self.emitter.element_types(Some(element))[..] {
            [] => self.allocate_array(element, length),
            [only] => self.allocate_array(only, length),
            _ => {
                let helper = self.emitter.helper(Helper::ArrayLike(element.clone()));
                let args = [array.into(), length];
                if self.catches_exhaustion() {
                    self.call(&*helper, args)
                } else {
                    self.f.call(&*helper, args)
                }
            }
        };
        self.never_null(like)
    }

    fn native(&mut self, native: Native, method: &Rc<Method>, args: &[Value]) -> Option<Form> {
        let params = args.iter().zip(&method.signature.params);
        let v: Vec<_> = params.map(|(arg, ty)| self.variable_as(arg, ty)).collect();
        let result = match native {
            Native::Unary(op) => self.f.unary(op, v[0]),
            Native::Binary(op) => self.f.binary(op, v[0], v[1]),
            Native::Overflows(op) => return Some(Form::Truth(self.f.overflows(op, v[0], v[1]))),
            Native::Fma => self.f.fma(v[0], v[1], v[2]),
            Native::Bitcast => self.bitcast(v[0], &method.signature.result),
            Native::NanoTime => self.f.clock(),
            Native::ArgumentCount => self.f.argument_count(),
            Native::Argument => self.f.argument(v[0], v[1]),
            Native::Query(query) => self.f.query(query),
            Native::Milliseconds => {
                let nanoseconds = self.f.query(Query::WallClock);
                self.f.binary(BinaryOp::Div, nanoseconds, 1_000_000)
            }
            Native::IdentityHash => self.f.hash(v[0]),
            Native::HoldsLock => return Some(Form::Truth(self.f.holds_lock(v[0]))),
            Native::AtomicGet => self.f.atomic_load(v[0].element(v[1])),
            Native::CompareAndSet => {
                return Some(Form::Truth(self.f.cas(v[0].element(v[1]), v[2], v[3])));
            }
            Native::NewArrayLike => {
                return Some(self.array_like(v[0], args[0].ty.element()?, v[1].into()));
            }
            Native::Copy => self.f.call(&*self.emitter.helper(Helper::Copy), [v[0].into()]),
            Native::Class(query) => {
                if query == ClassQuery::NewArray {
                    for ty in &self.program.reach.arrays {
                        self.emitter.note_widening(ty, &method.signature.result);
                    }
                } else if query == ClassQuery::EnumValues {
                    for class in self.program.reach.listed_enums.values() {
                        self.emitter.note_widening(&class.ty().array(), &method.signature.result);
                    }
                }
                let helper = self.emitter.helper(Helper::Class(query, method.clone()));
                self.call(&*helper, v.into_iter().map(Operand::from))
            }
            Native::Field(access) => {
                let helper = self.emitter.helper(Helper::Field(access, method.clone()));
                self.f.call(&*helper, v.into_iter().map(Operand::from))
            }
            Native::Attempt => {
                let helper = self.emitter.helper(Helper::Attempt(method.clone()));
                self.call(&*helper, [v[0].into()])
            }
            Native::System => {
                self.f.call(&*self.emitter.helper(Helper::System), v.into_iter().map(Operand::from))
            }
            Native::HasThreads => return Some(Form::Int(self.program.reach.has_threads.into())),
            Native::Resources => self.f.copy(ir::Type::I8.array(), &self.program.resources[..]),
            Native::Version => {
                let jdk = self.program.classes.jdk();
                self.f.copy(ir::Type::I8.array(), jdk.as_ref().map_or("", |it| it.version()))
            }
            Native::Home => {
                let jdk = self.program.classes.jdk();
                let home = jdk.as_ref().map(|it| it.home().as_os_str().as_encoded_bytes());
                self.f.copy(ir::Type::I8.array(), home.unwrap_or_default())
            }
            Native::Backtrace
            | Native::TrapText
            | Native::FrameCount
            | Native::FrameFunction
            | Native::FrameFile
            | Native::FrameLine
            | Native::Weak
            | Native::WeakKey
            | Native::WeakQueue
            | Native::NextCleared => {
                let result = self.on_built_in_object(native, &v);
                self.f.copy(self.emitter.value_type(&method.signature.result), result)
            }
            _ => {
                self.native_effect(native, args, &v);
                return None;
            }
        };
        (method.signature.result != Type::Void).then(|| result.into())
    }

    /// Java holds the IR's own objects as `Object`s, and calls none of their methods.
    fn on_built_in_object(&mut self, native: Native, v: &[Variable]) -> Variable {
        let f = &mut self.f;
        let ty = match native {
            Native::Backtrace => return f.backtrace(),
            Native::WeakQueue => return f.weak_queue(),
            Native::Weak => {
                let queue = f.cast(v[3], ir::Type::WEAK_QUEUE);
                let weak = f.weak(v[0], v[1], queue);
                f.store(weak.field("data"), v[2]);
                return weak;
            }
            Native::TrapText => ir::Type::TRAP,
            Native::WeakKey => ir::Type::WEAK,
            Native::NextCleared => ir::Type::WEAK_QUEUE,
            _ => ir::Type::BACKTRACE,
        };
        let object = f.cast(v[0], ty);
        match native {
            Native::TrapText => f.trap_text(object),
            Native::FrameCount => f.frame_count(object),
            Native::FrameFunction => f.frame_function(object, v[1]),
            Native::FrameFile => f.frame_file(object, v[1]),
            Native::FrameLine => f.frame_line(object, v[1]),
            Native::WeakKey => f.weak_key(object),
            _ => {
                let (weak, [found, done]) =
                    (f.next_cleared(object), ["found", "done"].map(|it| f.block(it)));
                let (owner, is_none) = (
                    f.block_parameter(done, "owner", ir::Type::OBJECT),
                    f.compare(CompareOp::Eq, weak, Operand::NULL),
                );
                f.branch(is_none, done.with([Operand::NULL]), found);
                f.switch_to(found);
                let data = f.load(weak.field("data"));
                let data = f.cast(data, ir::Type::OBJECT);
                f.jump(done.with([data.into()]));
                f.switch_to(done);
                owner
            }
        }
    }

    fn native_effect(&mut self, native: Native, args: &[Value], v: &[Variable]) {
        match native {
            Native::Write => self.f.write([v[0].into()]),
            Native::WriteError => self.f.write_error([v[0].into()]),
            Native::Exit => self.f.exit(v[0]),
            Native::Collect => self.f.gc_full(),
            Native::ArrayCopy => self.array_copy(args),
            Native::AtomicSet => self.f.atomic_store(v[0].element(v[1]), v[2]),
            Native::Spawn => _ = self.f.spawn(&Support::RUN_THREAD.symbol(), [v[0].into()]),
            Native::Fence => self.f.fence(v[0]),
            Native::Keep => self.f.blackhole(v[0]),
            Native::Yield => self.f.yield_now(),
            Native::Wait if v.len() == 1 => self.f.wait(v[0]),
            Native::Wait => self.f.wait_for(v[0], v[1]),
            Native::Notify => self.f.notify(v[0]),
            Native::NotifyAll => self.f.notify_all(v[0]),
            _ => unreachable!("{native:?} has a result"),
        }
    }
}

/// `None` unless this is a `System.arraycopy` that the IR's instruction can stand for.
fn copied_element(method: &Method, args: &[Value]) -> Option<Type> {
    let (ARRAY_COPY, [source, _, target, ..]) = (&*method.symbol, args) else { return None };
    match (source.ty.element()?, target.ty.element()?) {
        (from, to) if from.is_reference() && to.is_reference() => Some(Type::class(OBJECT)),
        (from, to) => (from == to).then(|| from.clone()),
    }
}
