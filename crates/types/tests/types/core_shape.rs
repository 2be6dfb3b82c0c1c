//! What the Core of a definition is, beyond being well typed.

use crate::Session;
use kikori_core::{Expr, ExprKind, Literal};

/// The Core of `it` in a module.
fn core(text: &str) -> Expr {
    let mut session = Session::new();
    let module = session.accept(&format!("import Data.Int\nimport Data.Word\n{text}"));
    let frontend = session.frontend;
    frontend.program[frontend.value(module, "it").unwrap()].written().unwrap().clone()
}

fn count(expr: &Expr, test: fn(&ExprKind) -> bool) -> usize {
    let mut found = 0;
    expr.walk(&mut |part| found += usize::from(test(&part.kind)));
    found
}

#[test]
fn literals_of_machine_types_are_constants() {
    for (literal, bits) in [
        ("-128 :: Int8", 0x80),
        ("257 :: Word8", 1),
        ("18446744073709551617 :: Int", 1),
        ("-0.0 :: Double", 1 << 63),
        ("1e1000000000 :: Double", f64::INFINITY.to_bits()),
        ("1e-99999999999999999999 :: Double", 0),
        ("4.9e-324 :: Double", 1),
        // Just above a tie, which rounding through a Double would miss.
        ("1.00000005960464477539062500000001 :: Float", 0x3f80_0001),
        ("16777217 :: Float", 0x4b80_0000),
        ("'\\SOH'", 1),
    ] {
        let expr = core(&format!("it = {literal}"));
        let ExprKind::Literal(Literal::Scalar(_, scalar)) = &*expr.kind else {
            panic!("{literal}: {expr:?}")
        };
        assert_eq!(scalar.bits(), bits, "{literal}");
    }
}

#[test]
fn a_local_function_that_is_used_at_one_type_takes_no_dictionary() {
    let polymorphic = |uses: &str| {
        let text = format!(
            "it = {uses} where\n  go 0 = 0\n  go i = twice i + go (i - 1)\n  twice x = x + x"
        );
        count(&core(&text), |kind| matches!(kind, ExprKind::TyLam(..)))
    };
    assert_eq!(polymorphic("go (1 :: Int) + go 2"), 0);
    assert_eq!(polymorphic("(go (1 :: Int), go (2 :: Word))"), 2);
}

#[test]
fn a_match_grows_no_faster_than_its_patterns() {
    let size = |n: usize| {
        let row = |at| (0..2 * n).map(move |column| if column / 2 == at { " True" } else { " _" });
        let clauses = (0..n).map(|at| format!("it{} = '{at}'\n", row(at).collect::<String>()));
        count(&core(&clauses.collect::<String>()), |kind| matches!(kind, ExprKind::Case(_)))
    };
    assert_eq!([size(4), size(9)], [8, 18]);
}
