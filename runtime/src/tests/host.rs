//! What a host function may give back.

use super::*;
use crate::abi::Extern;

const RETURNS_BITS: usize = 0;
const RETURNS_REFERENCE: usize = 1;

struct Giving<F>(F);

impl<F: Fn(&mut Mutator) -> Result<Word, Exit> + Send + Sync> Host for Giving<F> {
    fn serve(&self, call: crate::HostCall) -> Result<u64, Box<Exit>> {
        call.run(|mutator| Ok(self.0(mutator)?))
    }
}

/// Calls the host, and gives the message if that is a fault.
fn fault_of(
    index: usize,
    host: impl Fn(&mut Mutator) -> Result<Word, Exit> + Send + Sync + 'static,
) -> Option<String> {
    let declare = |returns_reference| Extern { references: Box::new([]), returns_reference };
    let image = Arc::new(Image { externs: [false, true].map(declare).into(), ..image() });
    // SAFETY: the image has no code.
    let mut runtime = unsafe { Runtime::new(image, verified(), Giving(host), None) }.unwrap();
    // SAFETY: the function has no parameters.
    let call = |thread: &mut Running| unsafe { thread.vm.externs.call(thread, index, [].as_ptr()) };
    match runtime.mutator().run(call).map_err(|exit| *exit) {
        Err(Exit::Fault { message, .. }) => Some(message),
        _ => None,
    }
}

fn throw(object: Root) -> Result<Word, Exit> {
    Err(Exit::Exception { object, carried: None, backtrace: Default::default() })
}

#[test]
fn bits_never_pass_for_a_reference_or_the_reverse() {
    let bits = |_: &mut Mutator| Ok(Word::Bits(8));
    let node = |mutator: &mut Mutator| Ok(Word::Ref(Some(mutator.node(1))));
    assert_eq!((fault_of(RETURNS_BITS, bits), fault_of(RETURNS_REFERENCE, node)), (None, None));
    assert!(fault_of(RETURNS_REFERENCE, bits).unwrap().ends_with("returned bits for a reference"));
    let packed = |_: &mut Mutator| Ok(Immediate::Bool(true).into());
    assert_eq!(fault_of(RETURNS_REFERENCE, packed), None);
    assert!(fault_of(RETURNS_BITS, packed).unwrap().ends_with("returned a reference for bits"));
    assert!(fault_of(RETURNS_BITS, node).unwrap().ends_with("returned a reference for bits"));
}

#[test]
fn an_object_of_another_heap_is_neither_returned_nor_thrown() {
    let foreign = || runtime(verified()).mutator().node(1);
    let returned = fault_of(RETURNS_REFERENCE, move |_| Ok(Word::Ref(Some(foreign()))));
    for fault in [returned, fault_of(RETURNS_BITS, move |_| throw(foreign()))] {
        assert!(fault.unwrap().ends_with("gave an object of another heap"));
    }
    assert_eq!(fault_of(RETURNS_BITS, |mutator| throw(mutator.node(1))), None);
}
