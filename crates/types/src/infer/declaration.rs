//! The declarations of types, synonyms and classes, in groups whose kinds depend on each other.

use super::{Checker, TypeVariable, annotation::visit};
use crate::{
    declare::Declared,
    environment::{Entity, Namespace},
    error::{Error, Result},
    resolved::Variable,
    ty::{Node, Ty},
};
use kikori_core::{ConId, Field, Shape, TyConId, TyVar, components};
use kikori_syntax::tree::{self, Binder, Ident, Module, Type, TypeKind};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
enum Declaration<'m> {
    Synonym(&'m tree::Synonym, usize),
    Class(&'m tree::Class, TyConId),
    Data(&'m tree::Data, TyConId),
}

impl<'m> Declaration<'m> {
    fn head(self) -> (Entity, &'m Ident, &'m [Binder]) {
        match self {
            Declaration::Synonym(it, id) => (Entity::Synonym(id), &it.name, &it.parameters),
            Declaration::Class(it, id) => {
                (Entity::Type(id), &it.name, std::slice::from_ref(&it.parameter))
            }
            Declaration::Data(it, id) => (Entity::Type(id), &it.name, &it.parameters),
        }
    }

    /// The types in which it may not mention itself, even by way of others of its sort.
    fn expansion(self) -> Vec<&'m Type> {
        match self {
            Declaration::Synonym(it, _) => vec![&it.ty],
            Declaration::Class(it, _) => it.context.iter().collect(),
            Declaration::Data(..) => Vec::new(),
        }
    }

    fn types(self) -> Vec<&'m Type> {
        let mut types = self.expansion();
        match self {
            Declaration::Synonym(..) => {}
            Declaration::Class(it, _) => types.extend(it.body.signatures.iter().map(|it| &it.1)),
            Declaration::Data(it, _) => {
                types.extend(it.constructors.iter().flat_map(|it| &it.context));
                types.extend(it.constructors.iter().flat_map(|it| &it.fields).map(|it| &it.ty));
            }
        }
        types
    }
}

/// The parameters of a declaration, and the kind of what it declares once it has them all.
struct Header {
    parameters: Vec<TypeVariable>,
    result: Ty,
}

impl Checker<'_> {
    pub(super) fn type_declarations(&mut self, module: &Module, declared: &Declared) -> Result<()> {
        let synonyms = module
            .synonyms
            .iter()
            .zip(&declared.synonyms)
            .map(|(it, &id)| Declaration::Synonym(it, id));
        let classes = module
            .classes
            .iter()
            .zip(&declared.classes)
            .map(|(it, &id)| Declaration::Class(it, id));
        let data =
            module.data.iter().zip(&declared.data).map(|(it, &id)| Declaration::Data(it, id));
        // A group keeps this order, so a synonym is defined before it is expanded.
        let all =
            [self.acyclic(synonyms.collect())?, self.acyclic(classes.collect())?, data.collect()]
                .concat();
        for mut group in components(&self.mentions(&all, Declaration::types)) {
            group.sort();
            let headers =
                group.iter().map(|&member| self.header(all[member])).collect::<Result<Vec<_>>>()?;
            for (&member, header) in group.iter().zip(headers) {
                self.scoped(|this| this.type_declaration(all[member], header))?;
            }
            group.iter().try_for_each(|&member| self.settle_kind(all[member]))?;
        }
        Ok(())
    }

    /// For each declaration, the positions of those that some of its types mention.
    fn mentions<'m>(
        &self,
        all: &[Declaration<'m>],
        types: fn(Declaration<'m>) -> Vec<&'m Type>,
    ) -> Vec<Vec<usize>> {
        let positions: FxHashMap<Entity, usize> =
            all.iter().map(|it| it.head().0).zip(0..).collect();
        let mentions = |&declaration: &Declaration<'m>| {
            let mut found = Vec::new();
            for ty in types(declaration) {
                visit(ty, &mut Vec::new(), &mut |part, _| {
                    if let TypeKind::Constructor(name) = &**part {
                        let meanings = self.scope.candidates(Namespace::Types, name);
                        found.extend(meanings.filter_map(|entity| positions.get(&entity)));
                    }
                });
            }
            found
        };
        all.iter().map(mentions).collect()
    }

    /// The declarations, each after those in its expansion.
    fn acyclic<'m>(&self, all: Vec<Declaration<'m>>) -> Result<Vec<Declaration<'m>>> {
        let mentions = self.mentions(&all, Declaration::expansion);
        let alone = |group: Vec<usize>| match (&group[..], all[group[0]].head().1) {
            (&[only], _) if !mentions[only].contains(&only) => Ok(all[only]),
            (_, name) => Err(Error::Cycle(name.name.clone()).at(name.span)),
        };
        components(&mentions).into_iter().map(alone).collect()
    }

    fn type_declaration(&mut self, declaration: Declaration, header: Header) -> Result<()> {
        let parameters: Vec<_> = header.parameters.iter().map(|it| it.ty).collect();
        self.type_variables.extend(header.parameters);
        match declaration {
            Declaration::Synonym(synonym, id) => {
                let body = self.polytype(&synonym.ty, header.result)?;
                self.frontend.synonyms[id].body = self.export(body, synonym.ty.span)?;
                Ok(())
            }
            Declaration::Class(class, id) => {
                self.class_fields(class, id, parameters[0])?;
                self.frontend.define_selectors(id, class.name.span)
            }
            Declaration::Data(data, id) => {
                for (written, id) in
                    data.constructors.iter().zip(self.frontend.constructors(id).to_vec())
                {
                    self.scoped(|this| this.data_constructor(written, id, &parameters))?;
                }
                self.frontend.define_selectors(id, data.name.span)
            }
        }
    }

    fn header(&mut self, declaration: Declaration) -> Result<Header> {
        let (entity, _, binders) = declaration.head();
        let (variables, kinds) = self.bind_rigid(binders, 0)?;
        let exported: Vec<TyVar> =
            variables.iter().map(|&it| self.types.export_variable(it)).collect();
        let (parameters, result) = match declaration {
            Declaration::Synonym(_, id) => {
                (&mut self.frontend.synonyms[id].parameters, self.types.unknown(0))
            }
            Declaration::Class(_, id) | Declaration::Data(_, id) => {
                let star = self.star();
                (&mut self.frontend.program[id].parameters, star)
            }
        };
        *parameters = exported;
        let kind = match declaration {
            Declaration::Class(..) => kinds[0],
            _ => self.types.function(&kinds, result),
        };
        self.kinds.insert(entity, kind);
        Ok(Header { parameters: std::mem::take(&mut self.type_variables), result })
    }

    fn data_constructor(
        &mut self,
        written: &tree::Constructor,
        id: ConId,
        parameters: &[Ty],
    ) -> Result<()> {
        let (star, span) = (self.star(), written.name.span);
        let (existentials, _) = self.bind_rigid(&written.existentials, 0)?;
        let context = self.context(&written.context)?;
        let (mut types, mut fields) = (Vec::new(), Vec::new());
        for &constraint in &context {
            fields.push(Field { label: None, ty: self.export(constraint, span)?, strict: false });
        }
        for field in &written.fields {
            let ty = self.polytype(&field.ty, star)?;
            let label = field.label.as_ref().map(|label| label.name.clone());
            fields.push(Field { label, ty: self.export(ty, field.ty.span)?, strict: field.strict });
            types.push(ty);
        }
        let constructor = &mut self.frontend.program[id];
        constructor.existentials =
            existentials.iter().map(|&it| self.types.export_variable(it)).collect();
        constructor.fields = fields.into();

        let result = self.types.construct(constructor.tycon, parameters.iter().copied());
        let function = self.types.function(&types, result);
        let ty = self.types.forall([parameters, &existentials].concat(), context, function);
        self.constructors.insert(id, ty);
        self.export(ty, span).map(drop)
    }

    fn class_fields(&mut self, written: &tree::Class, class: TyConId, parameter: Ty) -> Result<()> {
        let info = self.frontend.info(class).clone();
        let constraint = self.types.construct(class, [parameter]);
        let mut types: Vec<_> =
            self.context(&written.context)?.into_iter().map(|it| (it, written.name.span)).collect();
        for (name, signature) in &written.body.signatures {
            let ty = self.signature(signature)?;
            let body = self.types.scheme(ty).body;
            if !self
                .types
                .collect(body, |node| matches!(node, Node::Rigid { .. }))
                .contains(&parameter)
            {
                return Err(Error::AmbiguousSignature(self.show(constraint)).at(name.span));
            }
            types.push((ty, name.span));
        }
        let mut fields = Vec::new();
        for (&selector, (ty, span)) in info.superclasses.iter().chain(&info.members).zip(types) {
            let label = Some(self.frontend.program[selector].name.clone());
            fields.push(Field { label, ty: self.export(ty, span)?, strict: false });
            let ty = self.types.forall(vec![parameter], vec![constraint], ty);
            self.declare(Variable::Global(selector), ty);
        }
        let dictionary = self.dictionary_constructor(class);
        self.frontend.program[dictionary].fields = fields.into();
        Ok(())
    }

    pub(super) fn dictionary_constructor(&self, class: TyConId) -> ConId {
        let Shape::Class(dictionary) = self.frontend.program[class].shape else {
            unreachable!("only a class is applied in a constraint")
        };
        dictionary
    }

    /// Records a kind. It is polymorphic in what nothing has decided.
    fn settle_kind(&mut self, declaration: Declaration) -> Result<()> {
        let (entity, name, _) = declaration.head();
        let kind = self.kinds[&entity];
        let mut unknowns = self
            .types
            .collect(kind, |node| matches!(node, Node::Unknown { .. } | Node::Rigid { .. }));
        unknowns.sort();
        unknowns.dedup();
        unknowns.iter().for_each(|&unknown| self.types.make_rigid(unknown, 0));
        let kind = self.types.forall(unknowns, Vec::new(), kind);
        self.kinds.insert(entity, kind);
        let kind = self.export(kind, name.span)?;
        match declaration {
            Declaration::Synonym(_, id) => self.frontend.synonyms[id].kind = kind,
            Declaration::Class(_, id) | Declaration::Data(_, id) => {
                self.frontend.info_mut(id).kind = Some(kind)
            }
        }
        Ok(())
    }
}
