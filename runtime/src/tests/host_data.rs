//! When the values that objects own are dropped, and how their sizes drive collections.

use std::collections::VecDeque;
use std::sync::mpsc::channel;

use super::weak::SCENARIOS;
use super::*;
use crate::abi::TrapCode;

struct OnDrop<F: FnMut()>(Mutex<F>);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0.get_mut()();
    }
}

impl Mutator {
    fn on_drop(&mut self, body: impl FnMut() + Send + 'static) -> Root {
        self.new_host_data(Arc::new(OnDrop(Mutex::new(body))), 0).unwrap()
    }

    /// Until it is dropped, its value adds one to the token's count.
    fn counted(&mut self, token: &Arc<()>, bytes: usize) -> Root {
        self.new_host_data(Arc::new(token.clone()), bytes).unwrap()
    }
}

#[test]
fn a_value_goes_with_its_object_or_else_with_the_runtime() {
    for (prepare, collect) in SCENARIOS {
        let mut runtime = runtime(verified());
        let mutator = runtime.mutator();
        let tokens = [(); 2].map(Arc::new);
        let [doomed, kept] = tokens.each_ref().map(|token| mutator.counted(token, 1));
        prepare(mutator);
        drop(doomed);
        assert_eq!(tokens.each_ref().map(Arc::strong_count), [2, 2]);
        collect(mutator);
        assert_eq!(tokens.each_ref().map(Arc::strong_count), [1, 2]);
        let value = mutator.host_data(&kept).unwrap().downcast::<Arc<()>>().unwrap();
        assert!(Arc::ptr_eq(&*value, &tokens[1]));
        drop((value, runtime));
        assert_eq!(tokens.each_ref().map(Arc::strong_count), [1, 1]);
    }
}

#[test]
fn another_class_has_no_data_and_any_size_will_do() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let token = Arc::new(());
    let huge = [(); 3].map(|()| mutator.counted(&token, usize::MAX));
    let array = mutator.array(BYTES, 1);
    mutator.resize_host_data(&array, 1);
    assert!(mutator.host_data(&array).is_none());
    drop(huge);
    mutator.collect().unwrap();
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_destructor_may_block_while_others_collect() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let ((entered, has_entered), (release, is_released)) = (channel(), channel::<()>());
    let (token, kept) = (Arc::new(()), mutator.list(100));
    let blocker = mutator.on_drop(move || {
        entered.send(()).unwrap();
        _ = is_released.recv();
    });
    drop((blocker, mutator.counted(&token, 0)));
    let mut other = mutator.other_thread();
    std::thread::scope(|scope| {
        scope.spawn(move || other.play(Mutator::minor));
        has_entered.recv().unwrap();
        mutator.collect().unwrap();
        let count = Arc::strong_count(&token);
        drop(release);
        assert_eq!(count, 1, "the value behind the blocked one must not wait for it");
    });
    mutator.assert_list(&kept, 100);
}

#[test]
fn a_destructor_may_panic_or_drop_roots() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let token = Arc::new(());
    let mut make = || {
        let bomb =
            mutator.on_drop(|| std::panic::panic_any(OnDrop(Mutex::new(|| panic!("again")))));
        let inner = mutator.counted(&token, 0);
        [bomb, mutator.new_host_data(Arc::new(inner), 0).unwrap()]
    };
    let (doomed, kept) = (make(), make());
    drop(doomed);
    (0..2).for_each(|_| mutator.collect().unwrap());
    assert_eq!(Arc::strong_count(&token), 2);
    drop((runtime, kept));
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_value_that_finds_no_room_is_dropped() {
    let mut runtime = runtime(Config { verify: false, ..limited(256 * KIB) });
    let (token, mut held) = (Arc::new(()), Vec::new());
    let failure = loop {
        match runtime.mutator().new_host_data(Arc::new(token.clone()), 0) {
            Ok(root) => held.push(root),
            Err(exit) => break exit,
        }
    };
    assert!(matches!(failure, Exit::Trap { code: TrapCode::OutOfMemory, .. }));
    assert_eq!(Arc::strong_count(&token), 1 + held.len());
}

#[test]
fn buffers_stay_bounded_whether_they_die_young_or_old() {
    // How many live at a time, the most that may exist, and whether they get their size later.
    for (window, bound, resizes) in
        [(0, 10, false), (0, 20, true), (60, 300, false), (60, 300, true)]
    {
        // With stress there is no marker thread, so only the pacing can end a cycle.
        for gc_stress in [None, Some(u64::MAX)] {
            let mut runtime = runtime(Config { gc_stress, ..verified() });
            let mutator = runtime.mutator();
            let (token, mut held) = (Arc::new(()), VecDeque::new());
            for _ in 0..3000 {
                let buffer = mutator.counted(&token, if resizes { 0 } else { MIB });
                if resizes {
                    mutator.resize_host_data(&buffer, MIB);
                }
                held.push_front(buffer);
                held.truncate(window);
                let count = Arc::strong_count(&token) - 1;
                assert!(count <= bound, "{count} with a window of {window}");
            }
            let gc = runtime.stats().gc;
            assert!(gc.minor < 600 && gc.concurrent_cycles < 100 && gc.full == 0, "{gc:?}");
        }
    }
}
