//! A random shader before it is in SSA form: blocks of statements on mutable variables.
//!
//! Any statement may be deleted and any branch simplified, which is what makes reduction easy.

/// The type of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// As in an intrinsic's name, and in templates.
    pub mangled: &'static str,
    pub text: &'static str,
    /// What a variable holds before it is assigned.
    pub default: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    Variable(usize),
    Constant(String),
}

/// A few instructions, separated by `;`. `$0` is the first operand, `%r` is the result, and `%a` to
/// `%h` are temporaries.
#[derive(Clone, Debug)]
pub struct Statement {
    pub text: String,
    pub operands: Vec<Operand>,
    pub result: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub enum Exit {
    Jump(usize),
    /// A variable, and the blocks for true and false.
    Branch(usize, [usize; 2]),
    /// A variable, the default block, and the cases.
    Switch(usize, usize, Vec<(u32, usize)>),
    #[default]
    Return,
}

impl Exit {
    pub fn targets(&self) -> Vec<usize> {
        self.clone().targets_mut().into_iter().map(|target| *target).collect()
    }

    pub fn targets_mut(&mut self) -> Vec<&mut usize> {
        match self {
            Self::Jump(target) => vec![target],
            Self::Branch(_, targets) => targets.iter_mut().collect(),
            Self::Switch(_, default, cases) => {
                std::iter::once(default).chain(cases.iter_mut().map(|case| &mut case.1)).collect()
            }
            Self::Return => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub exit: Exit,
}

#[derive(Clone, Debug, Default)]
pub struct Shader {
    /// All up to the function's opening brace. `RESULT` stands for the type that it returns.
    pub header: String,
    /// Definitions at the top of the function, each printed only if something uses it.
    pub prelude: Vec<String>,
    /// Other functions, each printed only if something calls it.
    pub helpers: Vec<String>,
    pub variables: Vec<Type>,
    /// The variables that the function returns, as the members of a structure.
    pub returned: Vec<usize>,
    /// Block 0 is the entry.
    pub blocks: Vec<Block>,
}

impl Shader {
    pub fn return_type(&self) -> String {
        let members: Vec<&str> =
            self.returned.iter().map(|&variable| self.variables[variable].text).collect();
        if members.is_empty() { "void".into() } else { format!("{{ {} }}", members.join(", ")) }
    }

    /// For each block, a block for each edge from a reachable block to it.
    pub fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        let mut pending = vec![0];
        while let Some(block) = pending.pop() {
            for target in self.blocks[block].exit.targets() {
                if predecessors[target].is_empty() {
                    pending.push(target);
                }
                predecessors[target].push(block);
            }
        }
        predecessors
    }

    /// Whether every reachable block has a path to a return.
    pub fn can_end(&self) -> bool {
        let mut predecessors = self.predecessors();
        let mut pending: Vec<usize> = (0..self.blocks.len())
            .filter(|&block| matches!(self.blocks[block].exit, Exit::Return))
            .collect();
        while let Some(block) = pending.pop() {
            pending.append(&mut predecessors[block]);
        }
        predecessors.iter().all(Vec::is_empty)
    }
}
