//! Large inputs work, and those past a limit are refused. Neither takes long or overflows the stack.

use crate::Session;

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

fn assert_refused(text: &str, limit: &str) {
    let message = Session::new().refuse(text, &[]).message;
    assert!(message.contains(limit), "{message:.200} for {text:.100}");
}

#[test]
fn long_things_work() {
    const N: usize = 5_000;
    for text in [
        format!("a = [{}] :: [Int]", joined(4 * N, ", ", |i| i.to_string())),
        format!("a = {}", joined(N, " + ", |i| i.to_string())),
        format!("a = {} : []", joined(N, " : ", |i| format!("({i}, 'x')"))),
        format!(
            "a = do\n{}\n  return ()",
            joined(N, "\n", |i| format!("  x{i} <- getLine\n  let y{i} = x{i}"))
        ),
        format!(
            "a = x0 where\n{} = ()",
            joined(N, "", |i| format!("  x{i} = x{}\n", i + 1)) + &format!("  x{N}")
        ),
        joined(N, "\n", |i| format!("f {i} = {i} :: Int")),
        joined(N, "\n", |i| format!("f \"{i}\" = ()")),
        format!("f x\n{}", joined(N, "\n", |i| format!("  | x == {i} = ()"))),
        joined(N, "\n", |i| format!("f{i} x = f{} (x + 1)", (i + 1) % N)),
        format!("f \"{}\" = ()", "x".repeat(N)),
        format!("a = \"{}\"", "line\\n".repeat(200 * N)),
        format!(
            "data T = {} deriving (Eq, Ord, Show, Enum)",
            joined(N, " | ", |i| format!("C{i}"))
        ),
        format!("a = {}", nested("(", "()", ")", 1_900)),
        format!("a = {}", nested("if True then 1 else ", "0", "", 1_900)),
    ] {
        Session::new().accept(&text);
    }
}

#[test]
fn deep_nesting_is_refused() {
    for (start, open, close) in [
        ("a = ", "(", ")"),
        ("a = ", "[", "]"),
        ("a = ", "\\x -> ", ""),
        ("a = ", "do ", ""),
        ("a = ", "let x = ", " in x"),
        ("a = x ", "where x = x ", ""),
        ("a :: ", "[", "]"),
        ("a :: ", "x -> ", ""),
        ("f ", "x@", ""),
    ] {
        assert_refused(
            &format!("{start}{}", nested(open, "x", close, 3_000)),
            "limit of 2000 levels",
        );
    }
    assert_refused(&format!("a = {}", nested("(", "x", ")", 1_000_000)), "limit of 500000 tokens");
}

#[test]
fn types_that_double_are_refused() {
    for text in [
        format!("f0 x = (x, x)\n{}", joined(40, "\n", |i| format!("f{} = f{i} . f{i}", i + 1))),
        format!("x0 = ()\n{}", joined(80, "\n", |i| format!("x{} = (x{i}, x{i})", i + 1))),
        format!("d x = (x, x)\na = {}", joined(1_000, " . ", |_| "d".into())),
        format!("d x = (x, x)\na = show ({})", nested("d (", "()", ")", 80)),
        format!("d x = (x, x)\na :: ()\na = const () ({})", nested("d (", "()", ")", 80)),
        format!(
            "type T0 = ()\n{}",
            joined(80, "\n", |i| format!("type T{} = (T{i}, T{i})", i + 1))
        ),
        format!("type P a = (a, a)\na :: {}\na = a", nested("P (", "()", ")", 80)),
    ] {
        assert_refused(&text, "limit of 10000");
    }
}

#[test]
fn other_limits_are_stated() {
    assert_refused(&format!("a = do {}", "a; ".repeat(20_001)), "limit of 20000 statements");
    assert_refused(&format!("a = {}a", "a + ".repeat(50_001)), "limit of 50000 operators");
    assert_refused(&format!("data T = T {}", "T ".repeat(1_001)), "limit of 1000 fields");
    assert_refused(&"import Data.List\n".repeat(1_001), "limit of 1000 imports");
    let doubling =
        "class C a where c :: a -> ()\ninstance C ()\ninstance (C a, C a) => C [a]\na = c ";
    assert_refused(
        &(doubling.to_owned() + &nested("[", "()", "]", 80)),
        "limit of 10000 instances",
    );
    assert_refused(
        &format!("[{}] = []", joined(501, ", ", |i| format!("x{i}"))),
        "limit of 500 variables",
    );
    assert_refused(&format!("a = {}", "9".repeat(1_000_000)), "limit of 20000 characters");
    assert_refused(&format!("a = {}9", "9_".repeat(1_000_000)), "limit of 20000 characters");
}
