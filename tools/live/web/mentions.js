// What a piece of code may touch, as far as can be told without Python. It errs towards more.
import { pythonLanguage } from "@codemirror/lang-python";

// The words of state that no variable holds: seeds, settings, files, and names made at run time.
const GLOBAL =
  /^(exec|eval|globals|locals|vars|dir|(set|del)attr|open|random|seed|set_(\w*options?|param|state)|seterr\w*|save\w*|load\w*|__(?!init__|name__|call__|repr__)\w+__)$/;
const STATELESS =
  /^(lemmabook|lemmaformer|numpy|c?math|fractions|statistics|textwrap|dataclasses|typing|copy|sympy|z3|flint|itertools|functools|collections|operator|heapq|bisect|json|re|string|time)$/;
const MUTATOR = /^(append|extend|insert|remove|pop|popitem|clear|sort|reverse|update|setdefault|add|discard|fill)$/;
const GROUPS = ["TupleExpression", "ArrayExpression", "ParenthesizedExpression"];

const following = (node) => (node.nextSibling ? [node.nextSibling.name, ...following(node.nextSibling)] : []);

function isTarget(node) {
  const { parent, prevSibling } = node;
  if (GROUPS.includes(parent.name)) return isTarget(parent);
  if (["as", "def", "class"].includes(prevSibling?.name)) return true;
  if (["ImportStatement", "DeleteStatement", "ScopeStatement", "CapturePattern"].includes(parent.name)) return true;
  if (parent.name === "ForStatement") return following(node).includes("in");
  const assigns = ["AssignStatement", "UpdateStatement", "NamedExpression"].includes(parent.name);
  return assigns && following(node).some((name) => name.endsWith("Op"));
}

// `names` is every variable in the code, `binds` those that it may bind, and `changes` those under
// which it changes something in place. `global` says whether it may use global state.
export function mentions(source) {
  const found = { names: new Set(), binds: new Set(), changes: new Set(), global: false };
  const text = ({ from, to }) => source.slice(from, to);
  const root = (node) => (node.name === "MemberExpression" ? root(node.firstChild) : text(node));
  pythonLanguage.parser.parse(source).iterate({
    enter({ node }) {
      if (node.name === "VariableName") {
        found.names.add(text(node));
        if (isTarget(node)) found.binds.add(text(node));
      }
      if (["VariableName", "PropertyName"].includes(node.name) && GLOBAL.test(text(node))) {
        found.global ||= !source.startsWith(".default_rng", node.to);
      }
      if (node.name === "MemberExpression") {
        const isAttribute = node.lastChild.name === "PropertyName";
        const method = isAttribute && MUTATOR.test(text(node.lastChild)) && text(node.firstChild) !== "np";
        if (method || isTarget(node)) found.changes.add(root(node));
        // Under any name, the attribute may be a module's.
        found.global ||= isAttribute && isTarget(node) && root(node) !== "self";
      }
      if (node.name === "ImportStatement") {
        const [keyword, rest] = [node.firstChild.name, source.slice(node.firstChild.to, node.to)];
        const modules = (keyword === "from" ? [rest] : rest.split(",")).map((part) => part.match(/\w+/)?.[0]);
        found.global ||= text(node).includes("*") || !modules.every((name) => STATELESS.test(name));
      }
    },
  });
  return found;
}
