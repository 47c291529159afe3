//! Modules, and what they are made of.

use std::rc::Rc;

use super::{Cursor, Node, Parser};
use crate::verilog::syntax::{
    Argument, Base, Control, DataType, Declaration, DeclarationKind, Direction, Instance, Item,
    Loop, Module, Process, ProcessKind, Routine, Statement, StatementKind, Test, UNITS_OF_TIME,
};
use crate::verilog::{Result, refuse, unsupported};

/// The rules that only group items.
const GROUPS: &str = "SourceText Description DescriptionPackageItem DescriptionBindDirective ModuleItem NonPortModuleItem \
    ModuleOrGenerateItem ModuleOrGenerateItemParameter ModuleOrGenerateItemGate ModuleOrGenerateItemUdp \
    ModuleOrGenerateItemModule ModuleOrGenerateItemModuleItem ModuleCommonItem ModuleOrGenerateItemDeclaration \
    PackageItem PackageOrGenerateItemDeclaration InterfaceItem NonPortInterfaceItem InterfaceOrGenerateItem \
    InterfaceOrGenerateItemModule GenerateRegion GenerateItem AssertionItem ConcurrentAssertionItem \
    ConditionalGenerateConstruct ModuleDeclaration InterfaceDeclaration";
/// What has been read with its parent, or means nothing to a run.
const PASSED: &str = "Keyword Symbol Lifetime ModuleIdentifier InterfaceIdentifier PackageIdentifier GenerateBlockIdentifier \
    ModuleAnsiHeader ModuleNonansiHeader InterfaceAnsiHeader InterfaceNonansiHeader";

impl Parser<'_> {
    pub(super) fn items(&mut self, parent: &Node) -> Result<Vec<Item>> {
        let mut all = Vec::new();
        for node in &parent.children {
            let is_among = |kinds: &str| kinds.split_whitespace().any(|it| it == node.kind);
            if node.kind == "TimeunitsDeclaration" && parent.kind.contains("Declaration") {
                continue;
            } else if is_among(GROUPS) {
                all.extend(self.items(node)?);
            } else if !is_among(PASSED) {
                all.extend(self.item(node).unwrap_or_else(|error| vec![Item::Refused(error)]));
            }
        }
        Ok(all)
    }

    fn item(&mut self, node: &Node) -> Result<Vec<Item>> {
        let mut cursor = self.cursor(node);
        let leave_out = || self.text.edits.borrow_mut().replace(node.tokens.clone(), "");
        Ok(vec![match &*node.kind {
            "ModuleDeclarationAnsi"
            | "ModuleDeclarationNonansi"
            | "InterfaceDeclarationAnsi"
            | "InterfaceDeclarationNonansi"
            | "PackageDeclaration" => return self.module(node).map(|()| Vec::new()),
            "PortDeclaration"
            | "NetDeclaration"
            | "DataDeclaration"
            | "GenvarDeclaration"
            | "ParameterDeclaration"
            | "LocalParameterDeclaration"
            | "AssertionItemDeclaration" => return self.declaration(node),
            "ModuleInstantiation"
            | "InterfaceInstantiation"
            | "ProgramInstantiation"
            | "UdpInstantiation"
            | "CheckerInstantiation" => return self.instances(&mut cursor),
            "GateInstantiation" => return cursor.gates(),
            "ContinuousAssign" | "ParameterOverride" => return cursor.assignments(),
            "BindDirective" => {
                leave_out();
                return self.bind(cursor).map(|()| Vec::new());
            }
            "ModportDeclaration" => {
                cursor.advance()?;
                return cursor.list(|it| {
                    Ok(Item::Modport(it.name()?)).and_then(|own| it.skip_brackets().map(|()| own))
                });
            }
            "FunctionDeclaration" | "TaskDeclaration" => Item::Routine(self.routine(node)?),
            "InitialConstruct" | "AlwaysConstruct" => Item::Process(self.process(node)?),
            "ConcurrentAssertionItemStatement" | "DeferredImmediateAssertionItem" => {
                Item::Assertion(Statement::new(self.assertion(node, true)?, cursor.span()))
            }
            "ClockingDeclaration" if cursor.eat("default") => {
                leave_out();
                cursor.advance()?;
                cursor.at += usize::from(!cursor.is_at("@"));
                let events = cursor.within("@", Cursor::events, ";")?;
                cursor.expect("endclocking").map(|()| Item::DefaultClock(events))?
            }
            "ModuleOrGenerateItemDeclarationDisable" => {
                leave_out();
                cursor.at += ["default", "disable", "iff"].len();
                Item::DefaultDisable(cursor.term()?)
            }
            "LoopGenerateConstruct" => self.generate_loop(node)?,
            "IfGenerateConstruct" | "CaseGenerateConstruct" => {
                self.constructs += 1;
                self.choice(node)?
            }
            "ElaborationSystemTask" if cursor.is_ahead(0, &["$info", "$warning"]) => {
                return Ok(Vec::new());
            }
            "ElaborationSystemTask" => {
                return refuse(cursor.span(), "the design refuses these parameters");
            }
            _ => return Err(cursor.unsupported()),
        }])
    }

    fn module(&mut self, node: &Node) -> Result<()> {
        let (mut cursor, start) = (self.cursor(node), node.tokens.start);
        if std::mem::replace(&mut self.is_in_module, true) {
            return Err(unsupported(cursor.span(), "a module inside another"));
        }
        let word = &*cursor.advance()?.text;
        let is_automatic = cursor.eat_any(&["static", "automatic"]) == Some("automatic");
        let name = cursor.name()?;
        let mut settings =
            self.text.settings[self.text.settings.partition_point(|it| it.0 <= start) - 1].1;
        settings.is_automatic = is_automatic;
        if let Some(units) = node.children.iter().find(|it| it.kind == "TimeunitsDeclaration") {
            self.text.edits.borrow_mut().replace(units.tokens.clone(), "");
            settings.timescale = self.cursor(units).timescale(settings.timescale)?;
        }
        let time =
            |it: i32| format!("{}{}", 10i32.pow(it as u32 % 3), UNITS_OF_TIME[it as usize / 3]);
        let directive = format!(
            "\n`timescale {} / {}\n",
            time(settings.timescale.unit),
            time(settings.timescale.precision)
        );
        self.text.edits.borrow_mut().replace(start..start, &directive);
        let (ports, mut items) =
            cursor.header().unwrap_or_else(|error| (Vec::new(), vec![Item::Refused(error)]));
        self.constructs = 0;
        items.extend(self.items(node)?);
        self.is_in_module = false;
        let module = Module {
            name,
            is_interface: word == "interface",
            settings,
            ports,
            items: with_ports_merged(items),
        };
        if word == "package" {
            self.library.packages.push(module)
        } else {
            self.library.modules.push(module)
        }
        Ok(())
    }

    pub(super) fn declaration(&mut self, node: &Node) -> Result<Vec<Item>> {
        let mut cursor = self.cursor(node);
        if cursor.is_at("import") {
            return cursor.imports();
        }
        if cursor.is_ahead(0, &["property", "sequence", "let"]) {
            self.text.edits.borrow_mut().replace(node.tokens.clone(), "");
            return Ok(vec![Item::Abbreviation(cursor.abbreviation()?)]);
        }
        if !cursor.is_at_declaration() {
            return Err(cursor.expected("a declaration"));
        }
        // The grammar has not seen the initial value of a port.
        cursor.end +=
            self.text.tokens[cursor.end - 1..].iter().take_while(|it| !it.is(";")).count();
        let all = cursor
            .all_of(|it| it.declarations(DeclarationKind::Variable).inspect(|_| _ = it.eat(";")))?;
        Ok(all.into_iter().map(Item::Declaration).collect())
    }

    fn instances(&mut self, cursor: &mut Cursor) -> Result<Vec<Item>> {
        let module = cursor.name()?;
        self.library.instantiated.push(module.clone());
        let parameters = cursor.after("#", Cursor::arguments)?.unwrap_or_default();
        cursor.list(|it| {
            let (name, mut dimensions, mut connections) =
                (it.name()?, it.dimensions()?, it.arguments()?);
            if dimensions.len() > 1 {
                return refuse(name.span, "an array of instances can have only one dimension");
            }
            let is_wildcard =
                |it: &mut Argument| it.name.as_ref().is_some_and(|it| &*it.text == "*");
            let wildcard = connections.extract_if(.., is_wildcard).last().map(|it| it.span);
            let (module, parameters) = (module.clone(), parameters.clone());
            Ok(Item::Instance(Instance {
                module,
                name,
                dimension: dimensions.pop(),
                parameters,
                connections,
                wildcard,
            }))
        })
    }

    fn bind(&mut self, mut cursor: Cursor) -> Result<()> {
        cursor.advance()?;
        let target = cursor.name()?;
        let instances = match self.depth {
            0 => self.instances(&mut cursor),
            _ => refuse(target.span, "a `bind` in a generate block is not supported"),
        };
        // An error must not be lost with a module that has no instance.
        let instances = instances.unwrap_or_else(|error| vec![Item::Refused(error)]);
        self.library.binds.extend(instances.into_iter().map(|it| (target.clone(), it)));
        Ok(())
    }

    fn routine(&mut self, node: &Node) -> Result<Routine> {
        let mut cursor = self.cursor(node);
        let is_task = cursor.advance()?.is("task");
        let is_automatic = cursor.eat_any(&["static", "automatic"]).map(|it| it == "automatic");
        let result = (!is_task && !cursor.eat("void")).then(|| cursor.data_type()).transpose()?;
        let name = cursor.name()?;
        let ports = if cursor.is_at("(") { cursor.ports()? } else { Vec::new() };
        cursor.expect(";")?;
        let ports = ports
            .into_iter()
            .map(|it| Declaration { direction: it.direction.or(Some(Direction::Input)), ..it });
        let mut body = self.contents(node)?;
        body.items = with_ports_merged(ports.map(Item::Declaration).chain(body.items).collect());
        Ok(Routine { name, is_task, result, is_automatic, body })
    }

    fn process(&mut self, node: &Node) -> Result<Process> {
        let (token, span) = (self.cursor(node).advance()?, self.cursor(node).span());
        let mut body = self.body(node);
        if token.is("initial") {
            return Ok(Process {
                kind: ProcessKind::Initial,
                runs_at_once: false,
                body,
                span: token.span,
            });
        }
        // Without a wait it would hang a simulator, and so it can only be meant for a verifier.
        let runs_at_once = token.is_any(&["always_comb", "always_latch"]) || !body.may_wait;
        if runs_at_once {
            body = Statement::new(StatementKind::Controlled(Control::Reads, body), span);
        }
        let forever = StatementKind::Loop(Loop {
            start: Vec::new(),
            test: Test::Forever,
            step: Vec::new(),
            body,
        });
        Ok(Process {
            kind: ProcessKind::Always,
            runs_at_once,
            body: Statement::new(forever, span),
            span: token.span,
        })
    }
}

/// A port may be declared twice: with its direction, and as a net or a variable.
fn with_ports_merged(items: Vec<Item>) -> Vec<Item> {
    let (mut merged, mut places) = (Vec::new(), rustc_hash::FxHashMap::<Rc<str>, usize>::default());
    for item in items {
        let Item::Declaration(new) = item else {
            merged.push(item);
            continue;
        };
        let at = *places.entry(new.name.text.clone()).or_insert(merged.len());
        match merged.get_mut(at) {
            Some(Item::Declaration(old)) if old.direction.is_some() != new.direction.is_some() => {
                let (port, own) =
                    if new.direction.is_some() { (new, old.clone()) } else { (old.clone(), new) };
                *old = Declaration {
                    direction: port.direction,
                    ty: merged_type(&port.ty, own.ty.clone()),
                    freedom: own.freedom.or(port.freedom),
                    ..own
                };
            }
            _ => merged.push(Item::Declaration(new)),
        }
    }
    merged
}

/// Either declaration may give the range, or say that it is signed.
fn merged_type(port: &DataType, own: Rc<DataType>) -> Rc<DataType> {
    if !matches!(own.base, Base::Bit | Base::Implicit) {
        return own;
    }
    let dimensions =
        if own.dimensions.is_empty() { &port.dimensions } else { &own.dimensions }.clone();
    Rc::new(DataType {
        base: Base::Bit,
        is_signed: own.is_signed.or(port.is_signed),
        dimensions,
        span: own.span,
    })
}
