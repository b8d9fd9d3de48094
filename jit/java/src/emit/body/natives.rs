//! The methods of `unbar.Native`. Most are one instruction of the IR, and the others call a helper.

use std::rc::Rc;

use unbar::builder::{self as ir, BinaryOp, CompareOp, Operand, Query, Variable};

use super::{Form, Translator, Value};
use crate::bytecode::{Method, Type};
use crate::emit::helpers::Helper;
use crate::program::{ClassQuery, Native, Support};

impl Translator<'_, '_> {
    pub fn native(&mut self, native: Native, method: &Rc<Method>, args: &[Value]) -> Option<Form> {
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
