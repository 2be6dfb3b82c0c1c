//! Programs whose shape strains the compiler and the calling convention.

use crate::assert_prints;

fn joined(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(separator)
}

/// A function of any arity can be given its arguments in groups of any size.
#[test]
fn functions_take_their_arguments_in_any_groups() {
    for (arity, group) in [(5, 1), (5, 3), (7, 6), (31, 30), (33, 32), (70, 9), (70, 40)] {
        let parameters = joined(arity, " ", |i| format!("x{i}"));
        let body = joined(arity, ",", |i| format!("x{i}"));
        let closing = |i| if (i + 1) % group == 0 { ")" } else { "" };
        let arguments = joined(arity, " ", |i| format!("{i}{}", closing(i)));
        let opening = "opaque (".repeat(arity / group);
        let text = format!(
            "f {parameters} = [{body}] :: [Int]\nopaque x = x\n{{-# NOINLINE opaque #-}}\n\
             main = print ({opening} opaque f {arguments})"
        );
        assert_prints(&text, &format!("[{}]\n", joined(arity, ",", |i| i.to_string())));
    }
}

#[test]
fn a_loop_permutes_many_variables() {
    let names = |shift| joined(9, " ", move |i| format!("x{}", (i + shift) % 9));
    let text = format!(
        "go :: Int -> {} -> [Int]\ngo 0 {now} = [{}]\ngo n {now} = go (n - 1) {}\n\
         main = print (go 4 0 1 2 3 4 5 6 7 8)",
        joined(9, " -> ", |_| "Int".into()),
        names(0).replace(' ', ","),
        names(1),
        now = names(0),
    );
    assert_prints(&text, "[4,5,6,7,8,0,1,2,3]\n");
}

#[test]
fn long_literals_and_wide_types_compile() {
    let list = joined(3000, ",", |i| format!("f {i}"));
    let constructors = joined(300, " | ", |i| format!("C{i} Int"));
    let alternatives = joined(300, "; ", |i| format!("C{i} n -> n + {i}"));
    let text = format!(
        "data T = {constructors}\nf :: Int -> Int\nf n = 2 * n\n{{-# NOINLINE f #-}}\n\
         g t = case t of {{ {alternatives} }}\n\
         main = print (sum [{list}], map g [C0 1, C150 1, C299 1])"
    );
    assert_prints(&text, "(8997000,[1,151,300])\n");
}

/// The values outlive several collections, and the error's branch keeps none of them.
#[test]
fn thousands_of_values_are_in_use_at_once() {
    const COUNT: usize = 3000;
    let values = joined(COUNT, "; ", |i| format!("!x{i} = g (y + {i})"));
    let products = joined(COUNT, " + ", |i| format!("x{i} * x{} `quot` y", COUNT - 1 - i));
    let text = format!(
        "{{-# LANGUAGE BangPatterns #-}}\n\
         g, f :: Int -> Int\ng n = length (reverse [1 .. n `mod` 500])\n{{-# NOINLINE g #-}}\n\
         f y = {products} where {{ {values} }}\n{{-# NOINLINE f #-}}\nmain = print (f 1)"
    );
    let sum: usize = (0..COUNT).map(|i| ((1 + i) % 500) * ((COUNT - i) % 500)).sum();
    assert_prints(&text, &format!("{sum}\n"));
}

#[test]
fn recursive_bindings_tie_their_knots() {
    assert_prints(
        "f :: Int -> ([Int], Bool)\n\
         f n = (take 5 as, isEven n) where\n\
         \x20 as = n : bs\n  bs = map (+ 1) cs\n  (cs, _) = (as, bs)\n\
         \x20 isEven k = k == 0 || not (not (isOdd (k - 1)))\n  isOdd k = k /= 0 && isEven (k - 1)\n\
         main = print (f 7)",
        "([7,8,9,10,11],False)\n",
    );
}
