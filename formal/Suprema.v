(** Bounded functions, their suprema, and a few more facts about sums. *)
From Lemmaformer Require Export Probability Sums.

(** Equal functions have equal suprema, expectations and so on. *)
Lemma pointwise {Z} (E : (Z -> R) -> R) f g :
  (forall z, f z = g z) -> E f = E g.
Proof.
  intros same.
  f_equal.
  now extensionality z.
Qed.

(** Look at both cases of each [one_if]. *)
Ltac cases := unfold one_if; repeat destruct truth; try lra; try tauto.

(** * Sums *)

Lemma Sum_0 f : Sum 0 f = 0.
Proof. reflexivity. Qed.

Lemma Sum_first n f : Sum (S n) f = f O + Sum n (fun i => f (S i)).
Proof.
  unfold Sum.
  simpl.
  now rewrite <- seq_shift, sum_map.
Qed.

Lemma Sum_opp n f : Sum n (fun i => - f i) = - Sum n f.
Proof. induction n; rewrite ?Sum_S, ?Sum_0; lra. Qed.

(** Two sums that differ in one term. *)
Lemma Sum_differ n f g i c :
  (i < n)%nat -> f i - g i <= c -> (forall j, j <> i -> f j = g j) ->
  Sum n f - Sum n g <= c.
Proof.
  intros Hi near others.
  rewrite <- Sum_minus, (Sum_single _ _ i); auto.
  intros k _ other.
  rewrite others by assumption.
  ring.
Qed.

Lemma over_n n a b : a <= b -> a / INR n <= b / INR n.
Proof.
  intros less.
  apply Rmult_le_compat_r; [|assumption].
  destruct (pos_INR n) as [positive|<-].
  - now apply Rlt_le, Rinv_0_lt_compat.
  - rewrite Rinv_0.
    lra.
Qed.

Lemma ln_monotone x y : 0 < x -> x <= y -> ln x <= ln y.
Proof. intros positive [less| ->]; [left; now apply ln_increasing|lra]. Qed.

Lemma ln_nonneg x : 1 <= x -> 0 <= ln x.
Proof.
  rewrite <- ln_1.
  apply ln_monotone, Rlt_0_1.
Qed.

(** * Suprema *)

Lemma sup_above {T} (f : T -> R) t b : (forall t, f t <= b) -> f t <= sup f.
Proof.
  intros top.
  unfold sup.
  destruct truth as [|none].
  - destruct completeness as (m & upper & least).
    apply upper.
    eauto.
  - elim none.
    split; [|now exists (f t), t].
    exists b.
    now intros x [u ->].
Qed.

Lemma sup_ge {T} (f : T -> R) t : is_bounded f -> f t <= sup f.
Proof.
  intros [B small].
  apply (sup_above f t B).
  intros u.
  specialize (small u).
  abs.
Qed.

Lemma sup_le {T} (t0 : T) (f : T -> R) b : (forall t, f t <= b) -> sup f <= b.
Proof.
  intros top.
  unfold sup.
  destruct truth as [|none].
  - destruct completeness as (m & upper & least).
    apply least.
    now intros x [u ->].
  - elim none.
    split; [|now exists (f t0), t0].
    exists b.
    now intros x [u ->].
Qed.

(** The supremum over an empty class is 0. *)
Lemma sup_empty {T} (f : T -> R) : (T -> False) -> sup f = 0.
Proof.
  intros empty.
  unfold sup.
  destruct truth as [[? (x & t & ?)]|]; [elim (empty t)|reflexivity].
Qed.

Lemma sup_nearly {T} (t0 : T) (f : T -> R) y : y < sup f -> exists t, y < f t.
Proof.
  intros below.
  apply NNPP.
  intros none.
  apply (Rlt_not_le _ _ below), (sup_le t0).
  intros t.
  apply Rnot_lt_le.
  eauto.
Qed.

Lemma sup_le_sup {T U} (t0 : T) (f : T -> R) (g : U -> R) a b :
  0 <= a -> is_bounded g -> (forall t, exists u, f t <= a * g u + b) ->
  sup f <= a * sup g + b.
Proof.
  intros Ha Bg matched.
  apply (sup_le t0).
  intros t.
  destruct (matched t) as [u Hu].
  pose proof (sup_ge g u Bg).
  nra.
Qed.

Lemma sup_differ {T} (t0 : T) (f g : T -> R) c :
  is_bounded g -> (forall t, f t - g t <= c) -> sup f - sup g <= c.
Proof.
  intros Bg near.
  enough (sup f <= 1 * sup g + c) by lra.
  apply (sup_le_sup t0); [lra|assumption|].
  intros t.
  exists t.
  specialize (near t).
  lra.
Qed.

(** Two suprema can be taken as one, over pairs. *)
Lemma sup_plus_sup_le {T} (t0 : T) (f g : T -> R) b :
  (forall t t', f t + g t' <= b) -> sup f + sup g <= b.
Proof.
  intros top.
  enough (sup f <= b - sup g) by lra.
  apply (sup_le t0).
  intros t.
  enough (sup g <= b - f t) by lra.
  apply (sup_le t0).
  intros t'.
  specialize (top t t').
  lra.
Qed.

(** * Bounded functions *)

Definition bounded2 {Y Z} (K : Y -> Z -> R) : Prop :=
  exists B, forall y z, Rabs (K y z) <= B.

Section Bounded.
Context {Z : Type}.
Implicit Types f g : Z -> R.

Lemma bounded_between a b f : (forall z, a <= f z <= b) -> is_bounded f.
Proof.
  intros range.
  exists (Rabs a + Rabs b).
  intros z.
  specialize (range z).
  abs.
Qed.

Lemma bounded_const c : is_bounded (fun _ : Z => c).
Proof.
  exists (Rabs c).
  intros.
  lra.
Qed.

Lemma bounded_plus f g :
  is_bounded f -> is_bounded g -> is_bounded (fun z => f z + g z).
Proof.
  intros [A HA] [B HB].
  exists (A + B).
  intros z.
  eapply Rle_trans; [apply Rabs_triang|now apply Rplus_le_compat].
Qed.

Lemma bounded_opp f : is_bounded f -> is_bounded (fun z => - f z).
Proof.
  intros [A HA].
  exists A.
  intros z.
  now rewrite Rabs_Ropp.
Qed.

Lemma bounded_abs f : is_bounded f -> is_bounded (fun z => Rabs (f z)).
Proof.
  intros [A HA].
  exists A.
  intros z.
  now rewrite Rabs_Rabsolu.
Qed.

Lemma bounded_mult f g :
  is_bounded f -> is_bounded g -> is_bounded (fun z => f z * g z).
Proof.
  intros [A HA] [B HB].
  exists (A * B).
  intros z.
  rewrite Rabs_mult.
  apply Rmult_le_compat; auto using Rabs_pos.
Qed.

Lemma bounded_pow f k : is_bounded f -> is_bounded (fun z => f z ^ k).
Proof.
  intros Bf.
  induction k; [apply (bounded_const 1)|now apply bounded_mult].
Qed.

Lemma bounded_exp f : is_bounded f -> is_bounded (fun z => exp (f z)).
Proof.
  intros [A HA].
  apply (bounded_between 0 (exp A)).
  intros z.
  specialize (HA z).
  split; [apply Rlt_le, exp_pos|apply exp_le; abs].
Qed.

Lemma bounded_one_if (A : Z -> Prop) : is_bounded (fun z => one_if (A z)).
Proof.
  apply (bounded_between 0 1).
  intros.
  cases.
Qed.

Lemma bounded_sign (b : Z -> bool) : is_bounded (fun z => sign (b z)).
Proof.
  apply (bounded_between (-1) 1).
  intros z.
  destruct (b z); simpl; lra.
Qed.

Lemma bounded_sum {A} (l : list A) (F : Z -> A -> R) :
  (forall a, In a l -> is_bounded (fun z => F z a)) ->
  is_bounded (fun z => sum (F z) l).
Proof.
  induction l; intros each; simpl.
  - apply bounded_const.
  - apply bounded_plus; auto with datatypes.
Qed.

Lemma bounded_Sum n (F : Z -> nat -> R) :
  (forall i, (i < n)%nat -> is_bounded (fun z => F z i)) ->
  is_bounded (fun z => Sum n (F z)).
Proof.
  intros each.
  apply bounded_sum.
  now intros i Hi%in_range%each.
Qed.

Lemma bounded_pairs {Y} (K : Y -> Z -> R) :
  is_bounded (fun p => K (fst p) (snd p)) -> bounded2 K.
Proof.
  intros [B HB].
  exists B.
  intros y z.
  apply (HB (y, z)).
Qed.

Lemma bounded_sup {T} (K : Z -> T -> R) :
  bounded2 K -> is_bounded (fun z => sup (K z)).
Proof.
  intros [B HB].
  apply (bounded_between (- Rabs B) (Rabs B)).
  intros z.
  destruct (classic (inhabited T)) as [[t]|empty].
  - split.
    + eapply Rle_trans; [|apply (sup_ge _ t); now exists B].
      specialize (HB z t).
      abs.
    + apply (sup_le t).
      intros u.
      specialize (HB z u).
      abs.
  - rewrite sup_empty by auto.
    abs.
Qed.

Lemma bounded_expectation {Y} E (K : Z -> Y -> R) :
  expectation E -> bounded2 K -> is_bounded (fun z => E (K z)).
Proof.
  intros X [B HB].
  assert (const : forall c, is_bounded (fun _ : Y => c)).
  { intros c.
    exists (Rabs c).
    intros.
    lra. }
  assert (mean : forall c, E (fun _ => 0 * 0 + c) = c).
  { intros c.
    rewrite (E_affine _ X 0 c (fun _ => 0)); auto; lra. }
  apply (bounded_between (- B) B).
  intros z.
  rewrite <- (mean (- B)), <- (mean B) at 1.
  assert (is_bounded (K z)) by now exists B.
  split; [|rewrite <- (mean B)].
  all: apply X; auto; intros y; specialize (HB z y); rewrite ?mean; abs.
Qed.
End Bounded.

Lemma measurable_bounded {Z} E (f : Z -> R) : measurable E f -> is_bounded f.
Proof. now intros []. Qed.

(** [bounds] shows that a formula is bounded, from the bounds on its parts that
    it finds among the hypotheses. [routine] also finds the laws of E. *)
Create HintDb chance.
#[export] Hint Resolve laws : chance.
Ltac known_bound :=
  let B := fresh in
  let HB := fresh in
  match goal with
  | H : is_bounded _ |- _ => destruct H as [B HB]; exists B; intro; apply HB
  | H : bounded2 _ |- _ => destruct H as [B HB]; exists B; intro; apply HB
  | H : measurable _ _ |- _ =>
      destruct H as [[B HB] _]; exists B; intro; apply HB
  | H : context [?a <= _ <= ?b] |- _ =>
      apply (bounded_between a b); intro; apply H; assumption
  | H : context [Rabs _ <= ?b] |- _ => exists b; intro; apply H; assumption
  end.
Ltac bounds :=
  cbv beta; unfold Rminus, Rdiv, signed_sum, sample_mean;
  lazymatch goal with
  | |- bounded2 _ => apply bounded_pairs; bounds
  | |- is_bounded (fun _ => ?c) => apply bounded_const
  | |- is_bounded (fun z => @?f z + @?g z) => apply (bounded_plus f g); bounds
  | |- is_bounded (fun z => @?f z * @?g z) => apply (bounded_mult f g); bounds
  | |- is_bounded (fun z => - @?f z) => apply (bounded_opp f); bounds
  | |- is_bounded (fun z => Rabs (@?f z)) => apply (bounded_abs f); bounds
  | |- is_bounded (fun z => @?f z ^ ?k) => apply (bounded_pow f k); bounds
  | |- is_bounded (fun z => exp (@?f z)) => apply (bounded_exp f); bounds
  | |- is_bounded (fun z => one_if (@?f z)) => apply (bounded_one_if f)
  | |- is_bounded (fun z => sign (@?f z)) => apply (bounded_sign f)
  | |- is_bounded (fun z => Sum ?n (@?f z)) =>
      apply (bounded_Sum n f); intros; bounds
  | |- is_bounded (fun z => sup (@?f z)) => apply (bounded_sup f); bounds
  | |- is_bounded _ =>
      first [ assumption | known_bound
            | lazymatch goal with |- is_bounded (fun z => ?E (@?f z)) =>
                apply (bounded_expectation E f);
                  [solve [auto with chance]|bounds]
              end
            | solve [auto] ]
  end.
Ltac routine := try solve [assumption | bounds | auto with chance | lra].
