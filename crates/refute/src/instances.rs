//! Dictionaries, and the types at which a polymorphic rule is tried.

use kikori_core::{
    Argument, Expr, ExprKind, GlobalId, Program, Role, TyConId, TyVar, Type, builtin,
};
use kikori_diagnostic::Span;
use rustc_hash::FxHashMap;

/// The library's types that are tried before the user's, and those that are tried after.
const FIRST: [TyConId; 3] = [builtin::INT, builtin::DOUBLE, builtin::LIST];
const LATER: [TyConId; 4] = [builtin::INTEGER, builtin::WORD8, builtin::FLOAT, builtin::BOOL];

const MOST_TYPES_FOR_A_VARIABLE: usize = 8;
const MOST_COMBINATIONS: usize = 4096;

/// Instances that need instances, and so on, end here.
const DEEPEST: u32 = 12;

/// A type for each of some variables.
pub(crate) type Instantiation = Vec<(TyVar, Type)>;

struct Instance {
    global: GlobalId,
    variables: Vec<TyVar>,
    context: Vec<Type>,
    /// The class, applied to a type.
    head: Type,
}

/// Every instance, by its class.
pub(crate) struct Instances(FxHashMap<TyConId, Vec<Instance>>);

impl Instances {
    pub fn new(program: &Program) -> Instances {
        let mut by_class = FxHashMap::<_, Vec<_>>::default();
        for (global, definition) in (0..).map(GlobalId).zip(&program.globals) {
            if definition.role != Role::Instance {
                continue;
            }
            let (mut variables, mut context, mut head) = (Vec::new(), Vec::new(), &*definition.ty);
            while let Type::Forall(variable, body) = head {
                variables.push(*variable);
                head = body;
            }
            while let Some((needed, rest)) = head.as_function() {
                context.push(needed.clone());
                head = rest;
            }
            if let Some(class) = head.head() {
                let instance = Instance { global, variables, context, head: head.clone() };
                by_class.entry(class).or_default().push(instance);
            }
        }
        Instances(by_class)
    }

    fn of(&self, constraint: &Type) -> &[Instance] {
        constraint.head().and_then(|class| self.0.get(&class)).map_or(&[], Vec::as_slice)
    }

    /// The dictionary for a closed constraint.
    pub fn dictionary(&self, constraint: &Type) -> Option<Expr> {
        self.solve(constraint, DEEPEST)
    }

    fn solve(&self, constraint: &Type, depth: u32) -> Option<Expr> {
        self.of(constraint).iter().find_map(|instance| {
            let mut found = Vec::new();
            instance.head.matches(constraint, &instance.variables, &mut found).then_some(())?;
            let types = instance
                .variables
                .iter()
                .map(|&it| Some(Argument::Type(Type::Var(it).substitute(&found))));
            let context = instance.context.iter().map(|needed| {
                self.solve(&needed.substitute(&found), depth.checked_sub(1)?).map(Argument::Value)
            });
            let arguments: Option<Vec<_>> = types.chain(context).collect();
            Some(Expr::new(ExprKind::Global(instance.global), Span::NONE).apply(arguments?))
        })
    }

    /// At most `most` ways to choose `variables` so that the dictionaries among `types` exist.
    pub fn instantiations(
        &self,
        program: &Program,
        variables: &[TyVar],
        types: &[Type],
        most: usize,
    ) -> Vec<Instantiation> {
        let constraints: Vec<_> = types.iter().filter(|ty| program.is_dictionary(ty)).collect();
        let options: Vec<_> =
            variables.iter().map(|&it| self.options(program, it, &constraints, types)).collect();
        // Every type for every variable is tried early, and only then every combination.
        let widest = options.iter().map(Vec::len).max().unwrap_or(1);
        let diagonals =
            (0..widest).map(|step| options.iter().map(|it| step % it.len().max(1)).collect());
        let total = options.iter().fold(1, |total, it| (total * it.len()).min(MOST_COMBINATIONS));
        let combinations = (0..total).map(|mut number| {
            let digit = |it: &Vec<Type>| (number % it.len(), number /= it.len()).0;
            options.iter().map(digit).collect::<Vec<_>>()
        });
        let mut found = Vec::new();
        for positions in diagonals.chain(combinations) {
            let chosen = variables.iter().zip(&options).zip(positions);
            let chosen =
                chosen.map(|((&variable, all), at)| Some((variable, all.get(at)?.clone())));
            if let Some(chosen) = chosen.collect::<Option<Instantiation>>()
                && found.len() < most
                && !found.contains(&chosen)
                && constraints.iter().all(|it| self.dictionary(&it.substitute(&chosen)).is_some())
            {
                found.push(chosen);
            }
        }
        found
    }

    /// The types worth trying for one variable.
    fn options(
        &self,
        program: &Program,
        variable: TyVar,
        constraints: &[&Type],
        types: &[Type],
    ) -> Vec<Type> {
        let argument =
            |constraint: &Type| Some(constraint.as_constructor()?.1.last().copied()?.clone());
        let own: Vec<_> =
            constraints.iter().filter(|it| argument(it) == Some(Type::Var(variable))).collect();
        let Some(first) = own.first() else {
            let is_constrained = constraints.iter().any(|constraint| constraint.mentions(variable));
            return match types.iter().map(|ty| arguments_given(ty, variable)).max() {
                Some(1) => vec![Type::Con(builtin::LIST)],
                Some(2..) => vec![Type::Con(builtin::FUNCTION)],
                _ if is_constrained => vec![Type::Con(builtin::INT), Type::Con(builtin::DOUBLE)],
                // A function that knows nothing of a type treats every one alike.
                _ => vec![Type::Con(builtin::INT)],
            };
        };
        let text = Type::Con(builtin::LIST).apply([Type::Con(builtin::CHAR)]);
        let fillers = [Type::Con(builtin::INT), text, Type::Con(builtin::LIST)];
        let mut options: Vec<_> = (self.of(first).iter())
            .filter_map(|instance| {
                let head = argument(&instance.head)?;
                let ty = fillers
                    .iter()
                    .map(|filler| head.substitute_with(&|_| Some(filler.clone())))
                    .find(|ty| {
                        own.iter().all(|it| {
                            self.dictionary(&it.substitute(&[(variable, ty.clone())])).is_some()
                        })
                    })?;
                let among = |all: &[TyConId]| all.iter().position(|&it| Some(it) == ty.head());
                let rank = match (among(&FIRST), among(&LATER)) {
                    (Some(position), _) => (0, position),
                    _ if !program[instance.global].span.is_none() => (1, 0),
                    (_, Some(position)) => (2, position),
                    _ => (3, usize::from(ty.head() == Some(builtin::IO))),
                };
                Some((rank, ty))
            })
            .collect();
        options.sort_by_key(|option| option.0);
        options.into_iter().map(|(_, ty)| ty).take(MOST_TYPES_FOR_A_VARIABLE).collect()
    }
}

/// The most types that a variable is applied to inside `ty`.
fn arguments_given(ty: &Type, variable: TyVar) -> usize {
    let (mut head, mut count, mut inside) = (ty, 0, 0);
    while let Type::App(pair) = head {
        inside = inside.max(kikori_diagnostic::deeper(|| arguments_given(&pair.1, variable)));
        (head, count) = (&pair.0, count + 1);
    }
    match head {
        Type::Forall(_, body) => arguments_given(body, variable),
        _ if *head == Type::Var(variable) => inside.max(count),
        _ => inside,
    }
}
