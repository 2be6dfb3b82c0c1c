//! A module's header, imports and list of declarations.

use super::{Parser, unqualified};
use crate::{
    error::{Result, unsupported},
    limit,
    token::Kind,
    tree::{Ident, Import, Instance, Item, Module},
};

impl Parser<'_> {
    pub(super) fn module(mut self) -> Result<Module> {
        let mut module = Module {
            name: Ident::new("Main", self.token().span),
            exports: None,
            imports: Vec::new(),
            declarations: <_>::default(),
            data: Vec::new(),
            synonyms: Vec::new(),
            classes: Vec::new(),
            instances: Vec::new(),
            foreigns: Vec::new(),
            rules: Vec::new(),
            defaults: Vec::new(),
        };
        if self.eat(Kind::Module) {
            module.name = self.module_name()?;
            module.exports = self.items(true)?;
            self.expect(Kind::Where, "`where`")?;
        }
        let (mut past_imports, mut after_clause) = (false, false);
        self.block(|parser| {
            past_imports |= parser.peek() != Kind::Import;
            match past_imports {
                true => after_clause = parser.top_level(&mut module, after_clause)?,
                false => module.imports.push(parser.import()?),
            }
            limit::IMPORTS.check(module.imports.len(), parser.token().span)
        })?;
        self.expect(Kind::End, "the end of the declaration")?;

        let names = module.imports.iter().map(|import| &import.module).chain([&module.name]);
        let mentions_prelude = names.into_iter().any(|name| &*name.name == "Prelude");
        if !self.extensions.no_implicit_prelude && !mentions_prelude {
            let prelude = Ident::new("Prelude", module.name.span);
            let import = Import {
                module: prelude,
                qualified: false,
                alias: None,
                hiding: false,
                items: None,
            };
            module.imports.insert(0, import);
        }
        Ok(module)
    }

    /// Adds a declaration, and says whether it was a function's clause.
    fn top_level(&mut self, module: &mut Module, after_clause: bool) -> Result<bool> {
        let start = self.token().span;
        match self.peek() {
            Kind::Data | Kind::Newtype => module.data.push(self.data()?),
            Kind::Type => module.synonyms.push(self.synonym()?),
            Kind::Class => module.classes.push(self.class()?),
            Kind::Foreign => module.foreigns.push(self.foreign()?),
            Kind::RulesPragma => self.rules(&mut module.rules)?,
            Kind::Instance => {
                let head = self.instance_head()?;
                module.instances.push(Instance { head, body: Some(self.where_block()?) });
            }
            Kind::Deriving => {
                self.advance();
                self.refuse_strategy()?;
                module.instances.push(Instance { head: self.instance_head()?, body: None });
            }
            Kind::Default => {
                self.advance();
                let types = self.parenthesised(Self::ty)?;
                module.defaults.push(self.node(start, types));
            }
            Kind::Import => return self.expected("a declaration, since imports come first"),
            _ => return self.declaration(&mut module.declarations, after_clause),
        }
        Ok(false)
    }

    fn module_name(&mut self) -> Result<Ident> {
        let token = self.expect(Kind::Constructor, "the name of a module")?;
        Ok(Ident::new(self.spelling(token), token.span))
    }

    fn import(&mut self) -> Result<Import> {
        self.advance();
        if self.peek() == Kind::String {
            return unsupported("PackageImports", self.token().span);
        }
        let qualified_before = self.eat_word("qualified");
        let module = self.module_name()?;
        let qualified = qualified_before || self.eat_word("qualified");
        let alias = if self.eat_word("as") { Some(self.module_name()?.name) } else { None };
        let hiding = self.eat_word("hiding");
        let items = self.items(false)?;
        if hiding && items.is_none() {
            return self.expected("`(`");
        }
        Ok(Import { module, qualified, alias, hiding, items })
    }

    /// The list of exports or imports, if there is one.
    fn items(&mut self, exports: bool) -> Result<Option<Vec<Item>>> {
        if self.peek() != Kind::Open {
            return Ok(None);
        }
        let items = self.parenthesised(|parser| match parser.peek() {
            Kind::Comma | Kind::Close => Ok(None),
            _ => parser.item(exports).map(Some),
        })?;
        Ok(Some(items.into_iter().flatten().collect()))
    }

    fn item(&mut self, exports: bool) -> Result<Item> {
        if exports && self.eat(Kind::Module) {
            return Ok(Item::Module(self.module_name()?));
        }
        let name = self.any_name()?;
        let name = if exports { name } else { unqualified(name)? };
        if !name.is_constructor() {
            return Ok(Item::Value(name));
        }
        let members = match self.peek() {
            Kind::Open if self.ahead(1).kind == Kind::DotDot => {
                self.parenthesised(|parser| parser.expect(Kind::DotDot, "`..`"))?;
                None
            }
            Kind::Open => Some(self.parenthesised(Self::any_name)?),
            _ => Some(Vec::new()),
        };
        Ok(Item::Type(name, members))
    }

    fn any_name(&mut self) -> Result<Ident> {
        match (self.peek(), self.ahead(1).kind) {
            (Kind::Constructor, _) | (Kind::Open, Kind::ConstructorOperator) => self.constructor(),
            _ => self.variable(),
        }
    }
}
