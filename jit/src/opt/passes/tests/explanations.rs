use super::optimize;

#[track_caller]
fn assert_says(source: &str, passes: &str, line: u32, expected: &str) {
    let optimized = optimize(source, passes);
    let said: Vec<_> = optimized.sentences().filter(|s| s.0 == line).map(|s| s.1).collect();
    assert!(said.iter().any(|sentence| sentence == expected), "{said:#?}");
}

const LISTS: &str = "\
    func @build(): Node {
      %list = new Node
      %item = new Node
      store %list.next, %item
      ret %list
    }
    func @publish(%holder: Node) {
      %held = load %holder.next
      store @kept, %held
      ret
    }
    func @main() {
      %holder = new Node
      %inner = new Node
      store %holder.next, %inner
      call @publish(%holder)
      %list = call @build()
      call @build()
      store %list.next, %list
      ret
    }
    static @kept: Node";

#[test]
fn an_escape_names_each_holder() {
    let expected = "stays on the heap: stored into %list at line 4, which is returned at line 5";
    assert_says(LISTS, "stack", 3, expected);
}

#[test]
fn an_escape_follows_a_call() {
    let expected = "stays on the heap: passed to @publish at line 16, where it is reached through \
                    the argument and stored in @kept at line 9";
    assert_says(LISTS, "stack", 14, expected);
}

#[test]
fn a_kept_barrier_names_the_safepoint() {
    let expected = "keeps generational and concurrent: the call at line 18 can collect";
    assert_says(LISTS, "generational", 19, expected);
}

#[test]
fn a_removed_barrier_follows_a_result() {
    let expected = "drops its barrier, as the target is kept remembered: returned by the call at \
                    line 17; young or remembered at line 4";
    assert_says(LISTS, "remembered", 19, expected);
}

#[test]
fn a_reused_slot_names_the_live_variable() {
    let source = "\
        func @main() {
          %last: Node = null
          jump loop
        loop:
          %node = new Node
          store %node.next, %last
          %last = %node
          jump loop
        }";
    let expected = "stays on the heap: made again at line 5 while %last may lead to the one before";
    assert_says(source, "stack", 5, expected);
}

#[test]
fn a_moved_barrier_is_not_said_to_be_gone() {
    let source = "\
        export func @link(%flag: bool, %old: Node) {
          %node = new Node
          br %flag, reuse, join
        reuse:
          %node = %old
          jump join
        join:
          store %node.next, %old
          ret
        }";
    let expected = "drops its barrier, as the target is kept remembered: a barrier for the \
                    instruction at line 8 runs earlier";
    assert_says(source, "remembered", 8, expected);
}
